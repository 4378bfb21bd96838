"""Stored answers to a fixed form, replayed under an exam's adaptive rules."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from analysis import irt
from analysis.forms.stock import item_records
from analysis.loading.parameters import load_current_for
from analysis.loading.responses import load_responses
from cat import engine
from cat.comparability.verdict_report import Stored
from cat.engine.real_data import PostHoc
from cat.engine.reasons import names_of
from cat.engine.rules import Rules
from cat.engine.variations import changed_rules
from cat.pools.loading import content_area
from cat.pools.rules import exam_rules
from cat.studies import comparison
from cat.studies.settings import PostHocSettings
from itembank.errors import Refusal, name_some
from itembank.models import Administration, Bank, Exam, Run
from itembank.models.content import content_paths
from itembank.plain import content_hash
from itembank.reports.description import Block, Chart, Facts, Guide, Report, Section, Series, Table, Text
from itembank.runs.kinds import Job, Outcome, Runner, Scope

_POINTS_DRAWN = 2000
_FIGURES = {
    "candidates": "Candidates",
    "form_length": "Items on the form",
    "length": "Mean adaptive length",
    "same_decision": "Same decision",
    "pass_rate": "Adaptive pass rate",
    "form_pass_rate": "Pass rate on the whole form",
    "correlation": "Correlation of the estimates",
    "mean_difference": "Mean difference",
    "root_mean_square_difference": "Root mean square difference",
    "highest_exposure": "Highest exposure",
    "unused": "Items never given",
}


class PostHocRunner(Runner[PostHocSettings]):
    settings_class = PostHocSettings

    def scope(self, job: Job[PostHocSettings]) -> Scope:
        exam, administration = _find(job)
        changed_rules(exam_rules(exam), job.settings.changes)
        return Scope(f"{exam}: {administration}", exam=exam, administrations=[administration])

    def compute(self, job: Job[PostHocSettings]) -> Outcome:
        job.progress(0, "Loading the responses")
        exam, administration = _find(job)
        responses = load_responses([administration], job.settings.selection)
        scores = responses.presented.keep_responses(~responses.pretest & ~responses.dropped).matrix()
        scored = [responses.columns[place] for place in np.flatnonzero((scores >= 0).any(axis=0))]
        parameters = load_current_for(column.revision for column in scored)
        if not len(items := parameters.items):
            raise Refusal(f"None of {administration}'s scored items has approved parameters. Calibrate it first.")
        scores = scores[:, [responses.codes.index(code) for code in items.codes]]
        rules = changed_rules(exam_rules(exam), job.settings.changes)
        pool = _pool(job.bank, items, changed_rules(rules, {"max_items": min(rules.max_items, len(items))}))
        job.progress(0.5, "Giving the tests")
        found = engine.post_hoc(pool, scores[(scores >= 0).any(axis=1)], items, seed=job.settings.seed)
        warnings = list(_warnings(found, pool, [column.code for column in scored if column.code not in items]))
        inputs = content_hash(responses.input_hash, parameters.input_hash, pool.rules, pool.content)
        return Outcome(_describe(found) | {"rules": pool.rules}, inputs, warnings)

    def report(self, run: Run) -> Report:
        result, cut = run.result, run.result["rules"]["cut"]
        text = (
            f"With {result['length']:.1f} items on average in place of {result['form_length']:.0f}, the adaptive test "
            f"gives {result['same_decision']:.1%} of {result['candidates']:,} candidates the whole form's decision."
        )
        whole, adaptive, length = result["drawn"]
        note = f"Up to {_POINTS_DRAWN:,} candidates, spread over the whole range."
        across, at_cut = "Estimate from the whole form", [Guide("x", cut, "Cut")]
        decisions = [[name, *counts] for name, counts in zip(("Fails", "Passes"), result["decisions"], strict=True)]
        blocks: list[Block] = [
            Facts([(title, result[key]) for key, title in _FIGURES.items()]),
            Table("Decisions", ["On the whole form", "Fails adaptively", "Passes adaptively"], decisions),
            Chart(
                "Estimates",
                across,
                "Adaptive estimate",
                [Series("Candidates", whole, adaptive, "points")],
                [*at_cut, Guide("y", cut)],
                note,
            ),
            Chart("Length", across, "Items", [Series("Candidates", whole, length, "points")], at_cut, note),
        ]
        sections = [Section("The two tests", blocks), comparison.method(run)]
        return Report(f"{run.settings['administration']}, replayed under {run.exam}'s rules", Text(text), sections)

    def summary(self, run: Run) -> dict[str, Any]:
        return {key: run.result[key] for key in _FIGURES}


def _find(job: Job[PostHocSettings]) -> tuple[Exam, Administration]:
    administration = job.actor.find(job.bank.administrations.all(), code=job.settings.administration)
    if administration.is_adaptive:
        raise Refusal(f"{administration} was adaptive already. A replay needs everyone's answers to a whole form.")
    return job.actor.find(job.bank.exams.all(), code=job.settings.exam), administration


def _pool(bank: Bank, items: irt.Items, rules: Rules) -> engine.Pool:
    paths, content = content_paths(bank), dict(bank.items.filter(code__in=items.codes).values_list("code", "content"))
    areas = [content_area(paths[content[code]], rules) for code in items.codes]
    if rules.content and not rules.content.keys() & set(areas):
        raise Refusal("No item of the form is in a content area of the rules. Change them with content = {}.")
    records, enemies = item_records(bank, items.codes)
    return engine.Pool(items, rules, areas, attributes=records.values(), enemies=enemies)


def _describe(found: PostHoc) -> Stored:
    adaptive, whole = found.adaptive, found.whole
    difference, order = adaptive.theta - whole.theta, whole.theta.argsort(kind="stable")
    drawn = order[np.unique(np.linspace(0, len(order) - 1, _POINTS_DRAWN).astype(int))]
    varies = adaptive.theta.std() > 0 and whole.theta.std() > 0
    return {
        "candidates": len(order),
        "form_length": whole.length.mean(),
        "length": adaptive.length.mean(),
        "same_decision": (adaptive.passed == whole.passed).mean(),
        "pass_rate": adaptive.passed.mean(),
        "form_pass_rate": whole.passed.mean(),
        "correlation": np.corrcoef(adaptive.theta, whole.theta)[0, 1] if varies else None,
        "mean_difference": difference.mean(),
        "root_mean_square_difference": np.sqrt((difference**2).mean()),
        "highest_exposure": found.exposure.max(),
        "unused": np.count_nonzero(found.exposure == 0),
        "decisions": np.bincount(2 * whole.passed + adaptive.passed, minlength=4).reshape(2, 2),
        "drawn": [whole.theta[drawn].round(3), adaptive.theta[drawn].round(3), adaptive.length[drawn]],
    }


def _warnings(found: PostHoc, pool: engine.Pool, uncalibrated: list[str]) -> Iterator[str]:
    if uncalibrated:
        yield f"These items have no approved parameters, and took no part: {name_some(uncalibrated)}."
    if pool.outside_blueprint:
        yield f"{pool.outside_blueprint:,} items are in no content area of the rules, and were never given adaptively."
    if ran_out := found.adaptive.ran_out.mean():
        yield f"The form had too few items for {ran_out:.1%} of the adaptive tests."
    if gave_way := names_of(int(np.bitwise_or.reduce(found.adaptive.gave_way))):
        share = (found.adaptive.gave_way > 0).mean()
        yield f"In {share:.1%} of the adaptive tests a constraint gave way: {', '.join(gave_way)}."
