"""Which items a person may see."""

from django.db.models import QuerySet

from itembank.actors import Actor
from itembank.models import Item


def visible_items(actor: Actor) -> QuerySet[Item]:
    """Every list, search, hint, export and image of items starts from this."""
    return actor.restrict(Item.objects.all())
