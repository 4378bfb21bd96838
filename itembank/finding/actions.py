"""Changes to many items at once, and saved searches. Each changes all of the items or none."""

from collections.abc import Sequence
from itertools import permutations

from django.contrib.auth.models import User
from django.db import transaction

from itembank.actions.bulk import update_rows
from itembank.actors import Actor, Permission
from itembank.errors import Refusal
from itembank.models import ContentCode, Item
from itembank.models.content import CONTENT_TREE
from itembank.models.searches import SavedSearch
from itembank.review.batches import locked
from itembank.validation import check_fields

MOST_ENEMIES = 50
MOST_SEARCHES = 50


@transaction.atomic
def classify(actor: Actor, items: Sequence[Item], code: ContentCode) -> None:
    """Give the items this code in place of any that they have from its tree."""
    for bank, batch in locked(actor, items, Permission.EDIT_ITEMS):
        if code.bank_id != bank.pk:
            raise Refusal(f"{code} is not one of {bank}'s codes.")
        names, links = dict(bank.content_codes.values_list("pk", "code")), Item.other_codes.through.objects
        if code.tree == CONTENT_TREE:
            before = {item.pk: item.content_id for item in batch}
            bank.items.filter(pk__in=before).update(content=code)
        else:
            replaced = links.filter(item__in=batch, contentcode__tree=code.tree)
            before = dict(replaced.values_list("item", "contentcode"))
            replaced.delete()
            links.bulk_create(links.model(item=item, contentcode=code) for item in batch)
        former = [{code.tree: names.get(before.get(item.pk) or 0)} for item in batch]
        actor.record_each(bank, "recode item", batch, before=former, after={code.tree: code.code})


@transaction.atomic
def set_attribute(actor: Actor, items: Sequence[Item], name: str, value: str) -> None:
    """An empty value removes the attribute."""
    name = name.casefold()
    for bank, batch in locked(actor, items, Permission.EDIT_ITEMS):
        former = [{name: item.attributes.pop(name, None)} for item in batch]
        for item in batch:
            item.attributes |= {name: value} if value else {}
        update_rows(Item, batch, ["attributes"])
        actor.record_each(bank, "set attribute", batch, before=former, after={name: value or None})


@transaction.atomic
def make_enemies(actor: Actor, items: Sequence[Item]) -> None:
    """No two of the items will then be chosen for one test."""
    if not 2 <= len(items) <= MOST_ENEMIES:
        raise Refusal(f"Choose from 2 to {MOST_ENEMIES} items to make enemies of each other.")
    links = Item.enemies.through.objects
    for bank, batch in locked(actor, items, Permission.EDIT_ITEMS):
        pairs = (links.model(from_item=one, to_item=other) for one, other in permutations(batch, 2))
        links.bulk_create(pairs, ignore_conflicts=True)
        actor.record_each(bank, "add enemies", batch, after={"enemies": [item.code for item in batch]})


def save_search(owner: User, name: str, query: str) -> None:
    """It replaces the owner's search of that name."""
    check_fields(SavedSearch(name=name, query=query), "name", "query")
    if owner.saved_searches.exclude(name=name).count() >= MOST_SEARCHES:
        raise Refusal(f"You can keep {MOST_SEARCHES} searches. Forget one first.")
    owner.saved_searches.update_or_create(name=name, defaults={"query": query})
