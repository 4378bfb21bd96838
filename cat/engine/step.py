"""The one step of an adaptive test, for simulated and live sittings alike. It reads no clock, counter or database."""

import numpy as np

from cat.engine.draws import examinee_key
from cat.engine.estimation import update_estimate
from cat.engine.selection import select_item
from cat.engine.state import NO_ITEM, TERMS, Plan, State, entry_kernel

NO_ANSWER = -1


@entry_kernel
def reset(plan: Plan, state: State, seed: np.uint64, examinee: np.uint64) -> None:
    """Make `state` that of a new sitting, with every item available."""
    now = state.now
    now.key = examinee_key(seed, examinee)
    now.length = now.total_score = now.gave_way = 0
    now.theta, now.se, now.rescale, now.ran_out = plan.prior_mean, plan.prior_sd, 1.0, False
    for item in range(len(plan.b)):
        state.available[item] = True
    for item in range(len(plan.b) if plan.is_rasch else 0):
        state.shelf[item] = item
    for area in range(len(plan.shares)):
        start, end = plan.area_starts[area], plan.area_starts[area + 1]
        state.area_counts[area], state.area_supply[area] = 0, end - start
        state.gap_starts[area] = state.gap_ends[area] = (start + end) // 2
    for cell in range(len(state.summed)):
        if state.summed[cell]:
            state.summed[cell] = 0
            for term in range(2 * TERMS):
                state.sums[cell, term] = 0.0
    for node in range(len(plan.nodes)):
        state.weights[node] = plan.prior_weights[node]


@entry_kernel
def step(plan: Plan, state: State, score: int) -> int:
    """Take the score on the waiting item (`NO_ANSWER` at the start); return the next item, or `NO_ITEM` at the end."""
    now = state.now
    if score != NO_ANSWER:
        item = state.items[now.length]
        state.scores[now.length] = score
        now.length += 1
        now.total_score += score
        update_estimate(plan, state, item, score)
    if now.length >= plan.max_items:
        return NO_ITEM
    if now.length >= plan.min_items and (abs(now.theta - plan.cut) > plan.stop_z * now.se or now.se <= plan.stop_se):
        return NO_ITEM
    return select_item(plan, state)


@entry_kernel
def passes(plan: Plan, state: State) -> bool:
    """An estimate equal to the cut passes. A sitting that ends short of its minimum length fails."""
    return state.now.theta >= plan.cut and state.now.length >= plan.min_items
