"""What a candidate is told: the decision, and where they stand in each content area."""

from dataclasses import dataclass
from datetime import date

from django.template.loader import render_to_string
from django.utils import timezone

from analysis.scoring.reporting import Standard
from cat.delivery.delivered import delivered_test
from cat.engine.delivery_rules import DeliveryRules
from itembank.actors import Actor, Permission
from itembank.errors import Conflict
from itembank.models import Result, Sitting, SittingStatus
from itembank.models.content import CONTENT_TREE

STANDINGS = ("below", "near", "above")


@dataclass(frozen=True)
class AreaStanding:
    area: str
    name: str
    standing: str


@dataclass(frozen=True)
class CandidateReport:
    """It has no counts of items, from which the pretest items could be worked out."""

    sitting: str
    candidate: str
    test: str
    date: date
    provisional: bool
    passed: bool | None
    reported_score: float | None
    passing_score: float | None
    level: str | None
    areas: list[AreaStanding]

    def html(self) -> str:
        return render_to_string("delivery/report.html", {"report": self, "standings": STANDINGS})


def is_withheld(sitting: Sitting, *, is_released: bool) -> bool:
    """Whether the delivery system is kept from seeing an ended sitting's result."""
    test = delivered_test(sitting)
    if test.is_trial:
        return False
    return sitting.status != SittingStatus.FINISHED or not (is_released or test.delivery.show_provisional)


def candidate_report(actor: Actor, sitting: Sitting) -> CandidateReport:
    """From the newest result, for a live or an imported sitting."""
    administration = sitting.administration
    bank, test = administration.bank, delivered_test(sitting) if sitting.setup_id else None
    if not actor.can(Permission.VIEW_CANDIDATES, bank):
        actor.require(Permission.ASSEMBLE if administration.is_trial else Permission.DELIVER, bank)
        if sitting.ended_at and is_withheld(sitting, is_released=sitting.released_at is not None):
            raise Conflict("The result has not been released.")
    result = sitting.results.select_related("standard").order_by("pk").last()
    if result is None:
        raise Conflict("The sitting has no result yet.")
    if sitting.status != SittingStatus.FINISHED and not administration.is_trial:
        raise Conflict(f"The sitting is {sitting.status}, so it has no report.")
    names = dict(bank.content_codes.filter(tree=CONTENT_TREE).values_list("code", "name"))
    standings = _standings(result, (test.delivery if test else DeliveryRules()).near_errors)
    actor.record(bank, "view candidate report", sitting)
    return CandidateReport(
        sitting=str(sitting),
        candidate=sitting.candidate.code,
        test=f"{bank.name or bank}: {administration.exam or administration.form or administration}",
        date=timezone.localdate(sitting.sat_at) if test else administration.held_on,
        provisional=sitting.released_at is None,
        passed=result.passed,
        reported_score=result.reported_score,
        passing_score=Standard.of(result.standard).passing_score if result.standard else None,
        level=result.details.get("level"),
        areas=[AreaStanding(area, names.get(area) or area, standing) for area, standing in standings.items()],
    )


def _standings(result: Result, near_errors: float) -> dict[str, str]:
    """An area is near the standard unless its estimate is more than `near_errors` standard errors from the cut."""
    if result.standard is None:
        return {}
    estimates = {area: (theta, se) for area, (*_, theta, se) in sorted(result.details.get("subscores", {}).items())}
    cut = result.standard.cut
    return {
        area: "near" if abs(theta - cut) <= near_errors * se else "above" if theta > cut else "below"
        for area, (theta, se) in estimates.items()
        if theta is not None
    }
