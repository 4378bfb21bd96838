"""What a person does about an item's flags."""

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from analysis.item_analysis.settings import ANALYSIS_KIND
from itembank.actions import parameters
from itembank.actions.banks import lock
from itembank.actors import Actor, Permission
from itembank.errors import Refusal
from itembank.models import (
    Administration,
    Decision,
    Item,
    ItemStatistics,
    ParameterStatus,
    Revision,
    Run,
    RunStatus,
)
from itembank.review.submitting import recall, send_to_review

SCORING_KIND = "scoring"


@transaction.atomic
def decide(actor: Actor, statistics: ItemStatistics, decision: Decision, reason: str) -> None:
    """Approve the item as it is, hold back its proposed parameters, or send it to review.

    Reviewers get the reason and the flags. Approving takes the item back from them, if its text has not changed.
    """
    bank = statistics.administration.bank
    actor.require(Permission.APPROVE, bank)
    lock(bank)
    if not reason.strip():
        raise Refusal("Give a reason for the decision.")
    item = Item.objects.get(pk=statistics.revision.item_id)
    before = {"status": item.status, "decision": statistics.decision}
    if decision == Decision.HOLD_BACK:
        _hold_back(actor, item, reason)
    elif decision == Decision.REVIEW:
        send_to_review(actor, [item], "\n".join([reason, *statistics.flags]))
    else:
        recall(actor, item)
    item.refresh_from_db(fields=["status"])
    statistics.decision, statistics.decision_reason = decision, reason
    statistics.save(update_fields=["decision", "decision_reason"])
    after = {"status": item.status, "decision": decision, "run": statistics.run_id}
    actor.record(bank, "decide on flags", item, before=before, after=after, reason=reason)


def newest_statistics(item: Item) -> ItemStatistics:
    statistics = ItemStatistics.objects.filter(revision__item=item, run__kind=ANALYSIS_KIND).order_by("run").last()
    if statistics is None:
        raise Refusal(f"{item} has not been in an item analysis.")
    return statistics


def open_calibrations(item: Item) -> QuerySet[Run]:
    """The runs that propose parameters for the item and await approval."""
    proposing = {"parameter_versions__revision__item": item, "parameter_versions__status": ParameterStatus.PROPOSED}
    return item.bank.runs.filter(**proposing).defer("result").distinct().order_by("pk")


def runs_to_repeat(revision: Revision) -> list[Run]:
    """The newest item analysis and scoring of each administration whose form or analysis holds this revision."""
    same = Revision.objects.filter(item=revision.item_id, generation=revision.generation)
    analysed = ItemStatistics.objects.filter(revision__in=same).values("administration")
    held = Administration.objects.filter(Q(pk__in=analysed) | Q(form__entries__revision__in=same))
    runs = Run.objects.filter(kind__in=(ANALYSIS_KIND, SCORING_KIND), status=RunStatus.DONE, administrations__in=held)
    newest = runs.values("kind", "administrations").annotate(newest=Max("pk")).values("newest")
    return list(Run.objects.filter(pk__in=newest).defer("result").order_by("pk"))


def _hold_back(actor: Actor, item: Item, reason: str) -> None:
    runs = list(open_calibrations(item))
    if not runs:
        raise Refusal(f"No calibration proposes parameters for {item}, so there is nothing to hold back.")
    for run in runs:
        parameters.hold_back(actor, run, [item.code], reason)
