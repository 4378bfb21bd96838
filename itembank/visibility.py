"""Which items a person may see."""

from django.db.models import Q, QuerySet

from itembank.actors import Actor, Permission
from itembank.models import Bank, Item, Revision
from itembank.models.reviews import UNSETTLED, ReviewTask, TaskState


def visible_items(actor: Actor) -> QuerySet[Item]:
    """Every list, search, hint, export and image of items starts from this.

    A writer sees the items that they wrote or revised. A reviewer sees an item from when their step falls due
    until its review is settled. The other roles see the whole bank.
    """
    if actor.runs_the_site:
        return Item.objects.all()
    # Lists of ids, and no clause that cannot match, let the database use its indexes.
    whole = set(_banks(actor, Permission.VIEW))
    allowed = Q(bank__in=whole)
    if writes_in := set(_banks(actor, Permission.WRITE_ITEMS)) - whole:
        allowed |= Q(pk__in=written_by(actor).filter(bank__in=writes_in).values("pk"))
    if reviews_in := set(_banks(actor, Permission.REVIEW_ITEMS)) - whole:
        tasks = ReviewTask.objects.filter(
            reviewer=actor.user, review__state__in=UNSETTLED, review__item__bank__in=reviews_in
        )
        allowed |= Q(pk__in=tasks.exclude(state__in=[TaskState.WAITING, TaskState.DROPPED]).values("review__item"))
    return Item.objects.filter(allowed)


def written_by(actor: Actor) -> QuerySet[Item]:
    """The items that a person owns, wrote or revised, whatever their roles are now."""
    if actor.user is None:
        return Item.objects.none()
    return Item.objects.filter(
        Q(owner=actor.user) | Q(pk__in=Revision.objects.filter(author=actor.user).values("item"))
    )


def _banks(actor: Actor, permission: Permission) -> QuerySet[Bank, int]:
    return actor.restrict(Bank.objects.all(), permission).values_list("pk", flat=True)
