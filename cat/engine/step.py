"""The one step of an adaptive test. Simulated and live sittings enter it through the same compiled function.

It reads no clock, counter or database.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from analysis.irt.arrays import Flags, Floats, Integers
from analysis.irt.response import Curves, category_terms
from cat.engine.bars import note_ties, set_needs
from cat.engine.draws import ANSWER, LEAK, examinee_key, uniform
from cat.engine.estimation import update_estimate
from cat.engine.plan import (
    BY_SHELF,
    EAP,
    GOING_ON,
    MAP,
    NO_ITEM,
    RAN_OUT,
    TERMS,
    TIME,
    Order,
    Plan,
    entry_kernel,
    inner_kernel,
    record,
)
from cat.engine.selection import select_item
from cat.engine.state import NEVER, Evidence, State, Stock, set_bar
from cat.engine.stopping import ending, passes

# `reach` is the number of items that the examinee's time allows.
EXAMINEE = record(number=np.uint64, ability=float, start=float, prior_mean=float, prior_sd=float, reach=int)
RESULT = record(theta=float, se=float, length=np.int32, ending=np.int8, gave_way=np.uint8, passed=bool)
PATH = record(item=np.int32, theta=np.float32, score=np.int8)


class Examinees(NamedTuple):
    """`bars` has a row for each examinee, one for them all, or none.

    Each begins with the items and scores of `script`. With `pauses`, only the item after those is chosen.
    """

    seed: np.uint64
    people: Any  # EXAMINEE records
    bars: Integers
    script: Integers  # position x (item, score)
    pauses: bool


class Answers(NamedTuple):
    """Where simulated scores come from: `responses` (examinee x item) if it has rows, or else the true `curves`.

    `chances` remembers, for each item, the last ability that met it and the chance there of each score or more.
    """

    curves: Curves
    responses: Integers
    is_leaked: Flags
    leak_share: float
    chances: Floats
    scratch: Floats


class Results(NamedTuple):
    tests: Any  # RESULT records
    area_counts: Integers
    paths: Any  # test x position PATH records; it may have no columns
    times_given: Integers


@entry_kernel
def run(plan: Plan, state: State, examinees: Examinees, answers: Answers, results: Results) -> None:
    settings, tables, ties = plan.settings, plan.tables, plan.ties
    now, evidence, stock, trail = state.now, state.evidence, state.stock, state.evidence.trail
    for test in range(len(examinees.people)):
        person = examinees.people[test]
        now.key = examinee_key(examinees.seed, person.number)
        _forget_answers(settings, tables.nodes, now, evidence, person)
        _restock(settings, plan.order, stock, state.work.shelf)
        for group in range(len(state.group_counts)):
            state.group_counts[group], state.is_closed[group] = 0, False
        if len(examinees.bars):
            _bar_all(stock, examinees.bars[min(test, len(examinees.bars) - 1)])
        knows_leak = uniform(now.key, LEAK, 0) < answers.leak_share

        while True:
            turn = trail[now.length]
            if now.length < len(examinees.script):
                item, score = examinees.script[now.length, 0], examinees.script[now.length, 1]
            else:
                now.ending = ending(settings, plan.stops, plan.cuts, tables.series, now, evidence)
                is_in_short_set = now.open_set >= 0 and now.set_count < set_needs(settings, ties, now.open_set)
                if is_in_short_set and now.length < settings.max_items:
                    now.ending = GOING_ON
                if now.ending == GOING_ON and now.length >= person.reach:
                    now.ending = TIME
                if now.ending != GOING_ON:
                    break
                item = select_item(plan, state)
                if item == NO_ITEM:
                    now.ending = RAN_OUT
                    break
                now.gave_way |= turn.gave_way
                score = _answer(answers, now, test, person.ability, item, knows_leak)
            turn.item, turn.score, turn.row = item, score, tables.rows[item] + score
            if examinees.pauses and now.length == len(examinees.script):
                break
            set_bar(stock, item, NEVER, True)
            stock.areas[stock.area_of[item]].given += 1
            if settings.has_ties:
                note_ties(ties, now, stock, state.group_counts, item)
            now.length += 1
            now.total_score += score
            now.points_lost += tables.rows[item + 1] - 1 - turn.row
            update_estimate(settings, tables, now, evidence, item, score)
            turn.theta, turn.se = now.theta, now.se
        _report(settings, now, trail, stock.areas, results, test)


@inner_kernel
def _forget_answers(settings: Any, nodes: Floats, now: Any, evidence: Evidence, person: Any) -> None:
    if (now.prior_mean, now.prior_sd) != (person.prior_mean, person.prior_sd):
        now.prior_mean, now.prior_sd = person.prior_mean, person.prior_sd
        for node in range(len(nodes)):
            z = (nodes[node] - now.prior_mean) / now.prior_sd
            evidence.prior_weights[node] = math.exp(-0.5 * z * z)
    now.theta, now.se, now.rescale = person.start, person.prior_sd, 1.0
    now.length = now.total_score = now.points_lost = now.set_count = now.gave_way = 0
    now.band = now.open_set = -1
    is_bayesian = settings.estimator == EAP or settings.estimator == MAP
    for node in range(len(nodes)):
        evidence.weights[node] = evidence.prior_weights[node] if is_bayesian else 1.0
    for kind in range(len(evidence.summed)):
        for cell in range(settings.cells):
            if evidence.summed[kind, cell]:
                evidence.summed[kind, cell] = 0
                for term in range(2 * TERMS):
                    evidence.sums[kind, cell, term] = 0.0


@inner_kernel
def _restock(settings: Any, order: Order, stock: Stock, shelf: Integers) -> None:
    for item in range(len(stock.bars)):
        stock.bars[item] = 0
    for item in range(len(shelf) if settings.search == BY_SHELF else 0):
        shelf[item] = item
    for number in range(len(stock.areas)):
        area, start, end = stock.areas[number], order.area_starts[number], order.area_starts[number + 1]
        area.given, area.supply, area.is_stale = 0, end - start, False
        area.gap_start = area.gap_end = (start + end) // 2


@inner_kernel
def _bar_all(stock: Stock, bars: Integers) -> None:
    for item in range(len(bars)):
        if bars[item]:
            set_bar(stock, item, bars[item], True)


@inner_kernel
def _answer(answers: Answers, now: Any, test: int, ability: float, item: int, knows_leak: bool) -> int:
    if len(answers.responses):
        return answers.responses[test, item]
    top, chances = answers.curves.categories[item] - 1, answers.chances[item]
    if knows_leak and answers.is_leaked[item]:
        return top
    if chances[0] != ability:
        scratch, or_more = answers.scratch, 0.0
        category_terms(answers.curves, item, ability, scratch[0], scratch[1], scratch[2])
        for score in range(top, 0, -1):
            or_more += scratch[0, score]
            chances[score] = or_more
        chances[0] = ability
    draw = uniform(now.key, ANSWER, now.length)
    score = 1 if draw < chances[1] else 0
    while top > 1 and 0 < score < top and draw < chances[score + 1]:
        score += 1
    return score


@inner_kernel
def _report(settings: Any, now: Any, trail: Any, areas: Any, results: Results, test: int) -> None:
    result = results.tests[test]
    result.theta, result.se, result.length, result.ending = now.theta, now.se, now.length, now.ending
    result.gave_way, result.passed = now.gave_way, passes(settings, now, trail)
    for area in range(len(areas)):
        results.area_counts[test, area] = areas[area].given
    for position in range(now.length):
        results.times_given[trail[position].item] += 1
    for position in range(min(now.length, results.paths.shape[1])):
        path, turn = results.paths[test, position], trail[position]
        path.item, path.score, path.theta = turn.item, turn.score, turn.theta
