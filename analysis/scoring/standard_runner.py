"""The run that carries a panel's ratings onto the bank's scale, and proposes a passing standard."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Self

import numpy as np
from django.utils import timezone
from pydantic import Field, model_validator

from analysis import irt
from analysis.irt.arrays import Floats
from analysis.irt.scoring.methods import RESPONSE_PROBABILITY
from analysis.irt.scoring.standards import PanelStandard
from analysis.loading.parameters import Parameters, load_versions
from analysis.loading.responses import load_responses
from analysis.scoring.candidates import score_booklets, score_form
from analysis.scoring.fixed_form import FixedForm
from analysis.scoring.reporting import Level, Reporting, Standard
from analysis.scoring.results import newest_results
from analysis.scoring.runner import DEFAULT_ESTIMATOR
from analysis.scoring.standard_report import standard_report
from itembank.actions.parameters import current_versions
from itembank.actors import Actor
from itembank.errors import Refusal, name_some
from itembank.models import Administration, Exam, Run, Sitting
from itembank.models.exams import standard_in_force
from itembank.plain import content_hash
from itembank.reports.description import Report
from itembank.runs.kinds import Job, Outcome, Runner, RunSettings, Scope
from itembank.selection import Selection
from itembank.validation import validated


class StandardSettings(RunSettings):
    # Angoff: for each judge, the score expected of a just qualified candidate on each item.
    ratings: dict[str, dict[str, float]] = {}
    # Bookmark: for each judge, the last page that such a candidate would master.
    bookmarks: dict[str, int] = {}
    response_probability: float = Field(RESPONSE_PROBABILITY, gt=0, lt=1)
    form: str | None = None
    # The board's own choice, in place of the panel's.
    cut: float | None = None
    effective_from: date = Field(default_factory=timezone.localdate)
    exam: str | None = None
    # Changes to the scale of the standard that this one replaces.
    scale: dict[str, float | None] = {}
    passing_score: float | None = None
    levels: list[Level] = []
    administration: str | None = None
    selection: Selection = Selection()

    @model_validator(mode="after")
    def _check_sources(self) -> Self:
        if self.ratings and self.bookmarks:
            raise ValueError("give Angoff ratings or bookmarks, not both")
        if not (self.ratings or self.bookmarks or self.cut is not None):
            raise ValueError("give a panel's ratings, or a cut")
        if self.bookmarks and not self.form:
            raise ValueError("bookmarks need the form that the booklet was made from")
        if self.passing_score is not None and "intercept" in self.scale:
            raise ValueError("give the scale's intercept or its passing score, not both")
        return self


class StandardRunner(Runner[StandardSettings]):
    settings_class = StandardSettings

    def scope(self, job: Job[StandardSettings]) -> Scope:
        if job.bank.scale_run_id is None:
            raise Refusal(f"{job.bank} has no scale to set a standard on. Approve its first parameters.")
        exam, administration = _exam(job), _administration(job)
        subject = f"{exam or 'fixed forms'} from {job.settings.effective_from}"
        return Scope(subject, exam, [administration] if administration else [])

    def compute(self, job: Job[StandardSettings]) -> Outcome:
        settings = job.settings
        parameters = _judged_parameters(job)
        panel = _panel(settings, parameters.items)
        cut = settings.cut if settings.cut is not None else panel.cut  # type: ignore[union-attr]
        stored = standard_in_force(job.bank, _exam(job), settings.effective_from)
        previous = Standard.of(stored) if stored else None
        standard = Standard(cut, _reporting(settings, cut, previous))
        theta = _abilities(job)
        result = {
            "cut": cut,
            "reporting": standard.reporting,
            "passing_score": standard.passing_score,
            "previous_cut": previous and previous.cut,
            "panel": panel,
            "parameter_versions": parameters.version_ids,
            "item_ratings": _item_ratings(settings.ratings, parameters.items, panel.cut) if panel else [],
            "impact": _impact(theta, standard, panel, previous) if len(theta) else None,
        }
        if panel:
            result["judges"] = sorted(settings.ratings or settings.bookmarks)
        warnings = []
        if previous and previous.reporting.levels and not settings.levels:
            warnings.append("The standard that this one replaces has performance levels, and this one has none.")
        return Outcome(result, content_hash(parameters.input_hash, theta, previous), warnings)

    def approve(self, actor: Actor, run: Run, choices: Mapping[str, Any]) -> Run:
        standard = run.bank.standards.create(
            exam=run.exam,
            cut=run.result["cut"],
            effective_from=run.settings["effective_from"],
            reporting=run.result["reporting"],
            run=run,
        )
        after = {"cut": standard.cut, "effective_from": standard.effective_from, **standard.reporting}
        actor.record(run.bank, "set passing standard", standard, after=after, reason=choices.get("reason", ""))
        return run

    def report(self, run: Run) -> Report:
        return standard_report(run)

    def summary(self, run: Run) -> dict[str, Any]:
        panel, impact = run.result["panel"] or {}, run.result["impact"] or {}
        return {
            "cut": run.result["cut"],
            "panel_cut": panel.get("cut"),
            "se": panel.get("se"),
            "passing_score": run.result["passing_score"],
            "pass_rate": impact.get("pass_rate"),
        }


def _exam(job: Job[StandardSettings]) -> Exam | None:
    return job.actor.find(job.bank.exams.all(), code=job.settings.exam) if job.settings.exam else None


def _administration(job: Job[StandardSettings]) -> Administration | None:
    code = job.settings.administration
    return job.actor.find(job.bank.administrations.all(), code=code) if code else None


def _judged_parameters(job: Job[StandardSettings]) -> Parameters:
    """The whole form where one is named, and otherwise the rated items at their current parameters."""
    settings = job.settings
    rated = {code for ratings in settings.ratings.values() for code in ratings}
    if settings.form:
        fixed = FixedForm.load(job.actor.find(job.bank.forms.all(), code=settings.form))
        parameters = Parameters(fixed.items, fixed.parameters.version_ids)
        lack = f"are not scored items of {fixed.form}"
    else:
        versions = current_versions(job.bank).filter(revision__item__code__in=rated)
        parameters, lack = load_versions(versions.order_by("revision__item__code")), "have no approved parameters"
    if unknown := sorted(rated - set(parameters.items.codes)):
        raise Refusal(f"These rated items {lack}: {name_some(unknown)}.")
    return parameters


def _rating_matrix(ratings: dict[str, dict[str, float]], items: irt.Items) -> Floats:
    return np.array([[ratings[judge].get(code, np.nan) for code in items.codes] for judge in sorted(ratings)])


def _panel(settings: StandardSettings, items: irt.Items) -> PanelStandard | None:
    if settings.bookmarks:
        pages = [page for _, page in sorted(settings.bookmarks.items())]
        return irt.bookmark(pages, items, response_probability=settings.response_probability)
    return irt.angoff(_rating_matrix(settings.ratings, items), items) if settings.ratings else None


def _item_ratings(ratings: dict[str, dict[str, float]], items: irt.Items, cut: float) -> list[tuple[str, float, float]]:
    """Each rated item's mean rating, beside the score that the model expects at the panel's cut."""
    by_item = zip(items.codes, _rating_matrix(ratings, items).T, items.expected_scores([cut])[0], strict=False)
    return [(code, np.nanmean(given), expected) for code, given, expected in by_item if np.isfinite(given).any()]


def _reporting(settings: StandardSettings, cut: float, previous: Standard | None) -> Reporting:
    scale = (previous.reporting.scale if previous else irt.ReportedScale()).model_dump() | settings.scale
    reporting = validated(Reporting, {"scale": scale, "levels": settings.levels}, "The scale and levels")
    if settings.passing_score is None:
        return reporting
    moved = reporting.scale.model_copy(update={"intercept": settings.passing_score - reporting.scale.slope * cut})
    reporting = reporting.model_copy(update={"scale": moved})
    if not np.isclose(Standard(cut, reporting).passing_score, settings.passing_score):
        raise Refusal(f"The scale cannot show {settings.passing_score:g}. Check its step, floor and ceiling.")
    return reporting


def _abilities(job: Job[StandardSettings]) -> Floats:
    """The thetas of the administration's results, or estimates if some sittings have none."""
    if (administration := _administration(job)) is None:
        return np.empty(0)
    sittings = job.settings.selection.narrow(Sitting.objects.filter(administration=administration))
    stored = list(newest_results(administration).filter(sitting__in=sittings).values_list("theta", flat=True))
    theta = np.array(stored, dtype=float)
    if not stored or len(stored) < sittings.count():
        responses, prior = load_responses([administration], job.settings.selection), irt.Population.normal()
        if administration.form:
            scores = score_form(FixedForm.load(administration.form), responses, None, DEFAULT_ESTIMATOR, prior)
        else:
            scores = score_booklets(responses, DEFAULT_ESTIMATOR, prior)
        theta = scores.abilities.theta
    return np.sort(theta[np.isfinite(theta)])


def _impact(
    theta: Floats, standard: Standard, panel: PanelStandard | None, previous: Standard | None
) -> dict[str, Any]:
    def pass_rate(cut: float) -> float:
        return float(irt.performance_levels(theta, [cut]).mean())

    options = [("Proposed", standard.cut), *([("In force before", previous.cut)] if previous else [])]
    if panel and np.isfinite(panel.se):
        options += [(f"Panel {z:+} SE" if z else "Panel", panel.cut + z * panel.se) for z in (-2, -1, 0, 1, 2)]
    options += [(f"Level {level.name}", level.cut) for level in standard.reporting.levels]
    grid = np.linspace(min(theta[0], standard.cut), max(theta[-1], standard.cut), 121)
    return {
        "sittings": len(theta),
        "pass_rate": pass_rate(standard.cut),
        "options": [(name, cut, pass_rate(cut)) for name, cut in options],
        "curve": {"cut": grid, "pass_rate": [pass_rate(cut) for cut in grid]},
    }
