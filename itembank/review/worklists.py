"""What awaits a person."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from itembank.actors import ROLES_WITH, Actor, Permission
from itembank.models import Item, ItemStatistics, ItemStatus, Membership, Revision
from itembank.models.reviews import UNSETTLED, Notice, Review, ReviewState, ReviewTask, TaskState
from itembank.visibility import written_by


def due_tasks(actor: Actor, permission: Permission = Permission.VIEW) -> QuerySet[ReviewTask]:
    """Every step that awaits a decision, oldest first, in the banks where the actor has the permission."""
    return actor.restrict(ReviewTask.objects.filter(state=TaskState.DUE), permission).order_by("due_since", "pk")


def own_queue(actor: Actor) -> QuerySet[ReviewTask]:
    return due_tasks(actor, Permission.REVIEW_ITEMS).filter(reviewer=actor.user)


def without_reviewer(actor: Actor) -> QuerySet[ReviewTask]:
    """Steps that were given to nobody, or to someone who has since left."""
    return due_tasks(actor, Permission.EDIT_ITEMS).filter(
        ~Exists(_members(Permission.REVIEW_ITEMS, "review__item__bank").filter(user=OuterRef("reviewer")))
    )


def returned_without_writer(actor: Actor) -> QuerySet[Item]:
    writers = _members(Permission.WRITE_ITEMS, "item__bank").filter(
        Q(user=OuterRef("author")) | Q(user=OuterRef("item__owner"))
    )
    written = Revision.objects.filter(Exists(writers), item=OuterRef("pk"))
    return _returned(actor.restrict(Item.objects.all(), Permission.EDIT_ITEMS)).filter(~Exists(written)).order_by("pk")


def own_items(actor: Actor) -> QuerySet[Item]:
    return actor.restrict(written_by(actor), Permission.WRITE_ITEMS).order_by("-latest_id")


def own_tested(actor: Actor) -> QuerySet[Item]:
    return own_items(actor).filter(Exists(ItemStatistics.objects.filter(revision=OuterRef("live"))))


def own_returned(actor: Actor) -> QuerySet[Item]:
    return _returned(own_items(actor))


def own_drafts(actor: Actor) -> QuerySet[Item]:
    """Those with changes that are not yet submitted, unless they answer a return."""
    unsubmitted = own_items(actor).filter(Q(live=None) | Q(latest__gt=F("live")))
    return unsubmitted.exclude(status=ItemStatus.RETIRED).exclude(pk__in=_in_state(*UNSETTLED))


def own_in_review(actor: Actor) -> QuerySet[Item]:
    return own_items(actor).filter(pk__in=_in_state(ReviewState.OPEN))


def own_notices(actor: Actor) -> QuerySet[Notice]:
    """Newest first. Someone who has left a bank keeps none of its notices."""
    notices = Notice.objects.filter(user=actor.user).order_by("-pk")
    if actor.runs_the_site:
        return notices
    return notices.filter(bank__in=Membership.objects.filter(user=actor.user).values("bank"))


def _members(permission: Permission, bank: str) -> QuerySet[Membership]:
    return Membership.objects.filter(bank=OuterRef(bank), role__in=ROLES_WITH[permission], user__is_active=True)


def _in_state(*states: ReviewState) -> QuerySet[Review, int]:
    return Review.objects.filter(state__in=states).values_list("item", flat=True)


def _returned(items: QuerySet[Item]) -> QuerySet[Item]:
    return items.filter(pk__in=_in_state(ReviewState.RETURNED))
