"""The run that scores an administration and stores a result for each sitting."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import Field
from pydantic_core import to_json

from analysis import irt
from analysis.loading.parameters import corrected_since
from analysis.loading.responses import Responses, load_responses
from analysis.scoring.candidates import SittingScores, score_booklets, score_form
from analysis.scoring.fixed_form import FixedForm
from analysis.scoring.report import scoring_report
from analysis.scoring.reporting import Standard
from analysis.scoring.results import newest_results, was_scored_at_delivery
from analysis.scoring.statistics import group_statistics
from itembank.actions.bulk import insert_rows
from itembank.errors import Refusal, name_some
from itembank.models import Administration, ConversionTable, ParameterVersion, PassingStandard, Remedy, Result, Run
from itembank.models.exams import standard_in_force
from itembank.plain import content_hash, plain
from itembank.reports.description import Report
from itembank.runs.kinds import Job, Outcome, Runner, RunSettings, Scope
from itembank.selection import Selection

# It is always finite, and a candidate's score does not depend on who else sat.
DEFAULT_ESTIMATOR = "wle"


class ScoringSettings(RunSettings):
    administration: str
    selection: Selection = Selection()
    estimator: Literal["eap", "map", "ml", "wle"] | None = None
    prior_mean: float = 0.0
    prior_sd: float = Field(1.0, gt=0)
    reference_form: str | None = None


@dataclass(frozen=True)
class Basis:
    """What an administration is scored with."""

    administration: Administration
    fixed: FixedForm | None
    standard: PassingStandard | None
    table: ConversionTable | None
    reference: FixedForm | None


class ScoringRunner(Runner[ScoringSettings]):
    settings_class = ScoringSettings

    def scope(self, job: Job[ScoringSettings]) -> Scope:
        administration = _basis(job).administration
        return Scope(administration.code, administrations=[administration])

    def compute(self, job: Job[ScoringSettings]) -> Outcome:
        settings, basis = job.settings, _basis(job)
        job.progress(0.05, "Reading responses")
        responses = load_responses([basis.administration], settings.selection)
        job.progress(0.4, "Scoring")
        estimator, prior = (
            settings.estimator or DEFAULT_ESTIMATOR,
            irt.Population.normal(settings.prior_mean, settings.prior_sd),
        )
        if basis.fixed:
            _check_all_were_shown(basis.administration, basis.fixed, responses)
            scores = score_form(basis.fixed, responses, basis.table, estimator, prior)
        else:
            scores = score_booklets(responses, estimator, prior)
        method = basis.table.run.result["method"] if basis.table else estimator
        standard = Standard.of(basis.standard) if basis.standard else None
        columns = result_columns(basis, responses, scores)
        markings = basis.fixed.markings if basis.fixed else []
        rules = {marking.rule.pk for marking in [*markings, *(c.marking for c in responses.columns)] if marking.rule}
        result = {
            "sittings": len(scores.raw),
            "scored": scores.scored.sum(),
            "form": basis.fixed and basis.fixed.form.code,
            "table": basis.table and str(basis.table),
            "estimator": None if basis.table else estimator,
            "standard": standard
            and {"name": str(basis.standard), "cut": standard.cut, "score": standard.passing_score},
            "parameter_versions": scores.parameters.version_ids,
            "scoring_rules": sorted(rules),
            "changes": _changes(basis.administration, responses, columns["passed"]),
            "group": group_statistics(scores, method, basis.fixed, basis.table, standard),
        }
        job.progress(0.7, "Storing results")

        def store(run: Run) -> None:
            template = Result(run=run, standard=basis.standard, conversion_table=basis.table)
            insert_rows(template, list(columns), zip(*columns.values(), strict=True))

        inputs = content_hash(
            responses.input_hash, scores.parameters.input_hash, standard, basis.table and basis.table.rows
        )
        return Outcome(result, inputs, [*responses.warnings, *scores.warnings, *_warnings(basis, scores)], store)

    def report(self, run: Run) -> Report:
        return scoring_report(run)

    def summary(self, run: Run) -> dict[str, Any]:
        group = run.result["group"]
        found = {name: run.result[name] for name in ("sittings", "scored", "table", "estimator", "changes")}
        return found | {name: group.get(name) for name in ("pass_rate", "reliability", "decisions")}


def _basis(job: Job[ScoringSettings]) -> Basis:
    settings = job.settings
    administration = job.actor.find(job.bank.administrations.all(), code=settings.administration)
    if was_scored_at_delivery(administration):
        raise Refusal(f"The sittings of {administration} were scored as they were delivered. Export their scores.")
    reference = None
    if settings.reference_form:
        reference = FixedForm.load(job.actor.find(job.bank.forms.all(), code=settings.reference_form))
    if administration.form is None:
        return Basis(administration, None, None, None, reference)
    fixed, standard = FixedForm.load(administration.form), standard_in_force(job.bank, None, administration.held_on)
    table = fixed.table_under(standard)
    if table and settings.estimator:
        raise Refusal(f"{fixed.form} is scored by its approved conversion table, so leave the estimator out.")
    return Basis(administration, fixed, standard, table, reference)


def _check_all_were_shown(administration: Administration, fixed: FixedForm, responses: Responses) -> None:
    """Delivery skips a blocked item, which would count as wrong here."""
    shown = dict(zip(responses.codes, np.bincount(responses.presented.items), strict=True))
    blocked = [
        each.revision.item for each in fixed.markings if each.revision.item.blocked_reason and not each.credits_all
    ]
    skipped = [item.code for item in blocked if shown.get(item.code, 0) < len(responses.sitting_ids)]
    if skipped and administration.setups.exists():
        raise Refusal(
            f"Some candidates were not shown the blocked items {name_some(skipped)}, which would count as wrong. "
            "Drop them, or credit everyone, with `itembank correct_key`."
        )


def result_columns(basis: Basis, responses: Responses, scores: SittingScores) -> dict[str, list[Any]]:
    """The fields of `Result` that differ between sittings, as the database takes them."""
    theta, nothing = scores.abilities.theta, np.full(len(scores.raw), None)
    standard = Standard.of(basis.standard) if basis.standard else None
    return {
        "sitting": [pk.hex for pk in responses.sitting_ids],
        "raw_score": [None if raw is None else int(raw) for raw in plain(scores.raw)],
        "theta": plain(theta),
        "se": plain(scores.abilities.se),
        "reported_score": plain(standard.reported(theta)) if standard else nothing.tolist(),
        "passed": np.where(np.isnan(theta), nothing, standard.passes(theta)).tolist() if standard else nothing.tolist(),
        "details": _details(basis, scores, standard),
    }


def _details(basis: Basis, scores: SittingScores, standard: Standard | None) -> list[str]:
    theta, details = scores.abilities.theta, dict[str, Any]()
    if standard and standard.reporting.levels:
        details["level"] = standard.levels(theta)
    if basis.table and basis.table.run.result["base"]:
        details["equated_score"] = [basis.table.rows[int(raw)]["equated"] for raw in np.nan_to_num(scores.raw)]
    if basis.reference:
        details["reference_score"] = irt.expected_score(basis.reference.items, theta).round(4).tolist()
    if scores.subscores:
        parts = [(s.raw, s.possible, s.abilities.theta, s.abilities.se) for s in scores.subscores.values()]
        by_sitting = np.round(parts, 4).transpose(2, 0, 1).tolist()
        details["subscores"] = [dict(zip(scores.subscores, areas, strict=True)) for areas in by_sitting]
    return [
        to_json({name: cells[row] for name, cells in details.items() if scored}, inf_nan_mode="null").decode()
        for row, scored in enumerate(scores.scored.tolist())
    ]


def _changes(administration: Administration, responses: Responses, passed: list[bool | None]) -> dict[str, int]:
    """How this scoring differs from each sitting's previous result."""
    earlier = dict(newest_results(administration).values_list("sitting", "passed"))
    pairs = [(earlier[pk], now) for pk, now in zip(responses.sitting_ids, passed, strict=True) if pk in earlier]
    return {"rescored": len(pairs), "now_pass": pairs.count((False, True)), "now_fail": pairs.count((True, False))}


def _warnings(basis: Basis, scores: SittingScores) -> Iterator[str]:
    used = ParameterVersion.objects.filter(pk__in=scores.parameters.version_ids)
    rekeyed = used.filter(corrected_since(remedy__in=[Remedy.REKEY, Remedy.SEVERAL_KEYS]))
    if not basis.table and (stale := sorted(rekeyed.values_list("revision__item__code", flat=True))):
        yield (
            f"The parameters of {name_some(stale)} date from before the key was corrected. If they were estimated "
            "under the wrong key, calibrate again before releasing these scores."
        )
    if basis.fixed and not basis.standard:
        yield f"No passing standard was in force on {basis.administration.held_on}, so nobody passes or fails."
    if basis.fixed and basis.fixed.recalibrated and not basis.table:
        yield (
            f"{name_some(basis.fixed.recalibrated)} were scored with their frozen parameters, though a calibration "
            "of this form has replaced them. To use the new ones, approve a conversion table and score again."
        )
