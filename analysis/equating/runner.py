"""The run that equates a form and proposes its conversion table."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.db.models import Max

from analysis import irt
from analysis.equating.conversion import Points, base_ladder, table_rows, through
from analysis.equating.report import equating_report, findings
from analysis.equating.samples import Sample, load_sample
from analysis.equating.settings import EquatingSettings
from analysis.equating.study import SMALL_GROUP, Study, central_scores, population_of
from analysis.irt.equating.methods import SMALL_GROUP_METHODS
from analysis.scoring.fixed_form import FixedForm
from analysis.scoring.reporting import Standard
from itembank.actors import Actor
from itembank.errors import Refusal
from itembank.models import Administration, Form, Run
from itembank.models.exams import standard_in_force
from itembank.plain import content_hash
from itembank.reports.description import Report
from itembank.runs.kinds import Job, Outcome, Runner, Scope
from itembank.thresholds import Thresholds

# In standard deviations. Regression on a fallible anchor then leaves a bias that can move the raw cut.
_WIDE_ANCHOR_GAP = 0.25


class EquatingRunner(Runner[EquatingSettings]):
    settings_class = EquatingSettings

    def scope(self, job: Job[EquatingSettings]) -> Scope:
        forms = _forms(job)
        return Scope(" to ".join(form.code for form in forms), administrations=_administrations(job, forms))

    def compute(self, job: Job[EquatingSettings]) -> Outcome:
        settings, forms = job.settings, _forms(job)
        fixed, chosen = [FixedForm.load(form, post_equated=True) for form in forms], _administrations(job, forms)
        job.progress(0.05, "Reading responses")
        samples = [load_sample(each, chosen, settings) for each in fixed[: 2 if settings.is_classical else 1]]
        stored = standard_in_force(job.bank, None, settings.on)
        standard = Standard.of(stored) if stored else None
        job.progress(0.5, "Equating")
        warnings = (
            [] if stored else [f"No passing standard is in force on {settings.on}, so the table has no decisions."]
        )
        if settings.base:
            study = Study(fixed[0], fixed[1], samples[0], samples[1] if settings.is_classical else None, settings)
            found = _equated(study, standard, job.bank.thresholds)
            warnings += _warnings(study, found, job.bank.thresholds)
        else:
            found = _alone(fixed[0], samples[0], settings, standard)
        passing = [row["raw"] for row in found["rows"] if row["passed"]]
        if found["rows"][0]["passed"] is not None and len(passing) in (0, len(found["rows"])):
            warnings.append(f"{'Every' if passing else 'No'} raw score on {forms[0]} reaches the passing standard.")
        if samples[0] and passing:
            found["pass_rate"] = samples[0].counts()[passing[0] :].sum() / samples[0].scores.sat.sum()
        result = found | {
            "method": settings.method,
            "base": settings.base,
            "items": fixed[0].codes,
            "recalibrated": fixed[0].recalibrated,
            "parameter_versions": [each.parameters.version_ids for each in fixed],
            "standard": standard and {"id": stored.pk, "name": str(stored), "score": standard.passing_score},  # type: ignore[union-attr]
            "raw_cut": min(passing, default=None),
        }
        inputs = [each.parameters.input_hash for each in fixed] + [
            each and each.responses.input_hash for each in samples
        ]
        return Outcome(result, content_hash(inputs, standard), warnings)

    def approve(self, actor: Actor, run: Run, choices: Mapping[str, Any]) -> Run:
        form = run.bank.forms.get(code=run.settings["form"])
        fixed, standard = FixedForm.load(form, post_equated=True), standard_in_force(run.bank, None, run.settings["on"])
        if (standard and standard.pk) != (run.result["standard"] or {}).get("id"):
            raise Refusal(f"The passing standard has changed since {run}. Equate {form} again.")
        if (fixed.codes, fixed.parameters.version_ids) != (run.result["items"], run.result["parameter_versions"][0]):
            raise Refusal(f"The scored items of {form} or their parameters have changed since {run}. Equate it again.")
        number = (form.conversion_tables.aggregate(last=Max("number"))["last"] or 0) + 1
        table = form.conversion_tables.create(number=number, run=run, standard=standard, rows=run.result["rows"])
        after = {"method": run.result["method"], "raw_cut": run.result["raw_cut"]}
        actor.record(run.bank, "approve conversion table", table, after=after, reason=choices.get("reason", ""))
        return run

    def report(self, run: Run) -> Report:
        return equating_report(run)

    def summary(self, run: Run) -> dict[str, Any]:
        found = {name: run.result.get(name) for name in ("method", "design", "raw_cut", "pass_rate", "rows")}
        return found | {"checks": findings(run.result)}


def _forms(job: Job[EquatingSettings]) -> list[Form]:
    codes = filter(None, (job.settings.form, job.settings.base))
    return [job.actor.find(job.bank.forms.all(), code=code) for code in codes]


def _administrations(job: Job[EquatingSettings], forms: list[Form]) -> list[Administration]:
    """IRT methods read only the new form's sittings, for its population."""
    named = [job.actor.find(job.bank.administrations.all(), code=code) for code in job.settings.administrations]
    for administration in named:
        if administration.form not in forms:
            raise Refusal(f"{administration} did not give {' or '.join(form.code for form in forms)}.")
    return [
        administration
        for form in forms[: 2 if job.settings.is_classical else 1]
        for administration in form.administrations.all()
        if administration in named or all(each.form != form for each in named)
    ]


def _alone(
    fixed: FixedForm, sample: Sample | None, settings: EquatingSettings, standard: Standard | None
) -> dict[str, Any]:
    moments = population_of(fixed, sample, settings)
    abilities = irt.summed_score_table(fixed.items, settings.method, population=irt.Population.normal(*moments))
    return {"rows": table_rows(None, abilities, standard), "population": moments if settings.method == "eap" else None}


def _equated(study: Study, standard: Standard | None, thresholds: Thresholds) -> dict[str, Any]:
    settings, equating, ladder = study.settings, study.equating, base_ladder(study.base)
    at, points = equating.equivalents, Points(ladder, standard)
    abilities = irt.summed_score_table(study.new.items) if settings.method == "true-score" else None
    abilities = abilities or (ladder and through(ladder, at))
    found = {
        "rows": table_rows(equating, abilities, standard),
        "unit": points.unit,
        "limit": thresholds.difference_that_matters,
        "central": central_scores(study.shares()),
        "population": None if settings.is_classical else study.moments,
        "other_methods": {name: points.of(table - at, at) for name, table in study.other_methods().items()},
        "symmetry": points.of(study.symmetry(), at),
    }
    if equity := study.equity():
        moments = {name: points.of(equity[f"{name}_difference"], equity["base_score"]) for name in ("mean", "sd")}
        found["equity"] = {"theta": equity["theta"], **moments}
    if invariance := study.invariance():
        found["invariance"] = {name: points.of(table, at) for name, table in invariance.items()}
    if settings.is_classical:
        design = study.design
        sizes = [int(design.new.sum()), int(design.base.sum())]
        found |= {"design": design.name, "anchors": study.connection.anchors, "candidates": sizes}
    return found


def _warnings(study: Study, found: dict[str, Any], thresholds: Thresholds) -> Iterator[str]:
    settings, anchors = study.settings, len(found.get("anchors", ()))
    if found["rows"][0]["theta"] is None:
        yield f"{study.base.form} is not on the bank's scale, so the table has no thetas or decisions."
    if settings.group and "invariance" not in found:
        yield f"Invariance was not checked: {settings.group} has fewer than two groups of {SMALL_GROUP} candidates."
    if not settings.is_classical:
        return
    if anchors and anchors < max(thresholds.min_anchors, thresholds.min_anchor_share * len(study.new.codes)):
        yield (
            f"There are {anchors} anchors. At least {thresholds.min_anchors}, and "
            f"{thresholds.min_anchor_share:.0%} of the form, are advised."
        )
    if abs(gap := study.design.anchor_gap) > _WIDE_ANCHOR_GAP and settings.method in ("tucker", "frequency-estimation"):
        yield (
            f"The new group is {abs(gap):.2f} SD {'stronger' if gap > 0 else 'weaker'} on the anchor. The "
            f"{settings.method} method corrects for only part of that, so the table is too "
            f"{'severe' if gap > 0 else 'lenient'}. Compare levine, the chained methods or true-score."
        )
    if min(found["candidates"]) < SMALL_GROUP and settings.method not in (*SMALL_GROUP_METHODS, "mean"):
        yield f"One form has only {min(found['candidates'])} candidates. Consider circle-arc or identity."
