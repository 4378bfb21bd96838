"""What the actions on many items share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from itembank.actions.banks import lock
from itembank.actions.bulk import rows_in
from itembank.actors import Actor, Permission
from itembank.errors import Refusal
from itembank.models import Bank, Item

MOST_ITEMS = 5000
LONGEST_TEXT = 5000


def locked(actor: Actor, items: Iterable[Item], permission: Permission) -> Iterator[tuple[Bank, list[Item]]]:
    """Each bank, locked, with its share of the items read afresh."""
    ids = defaultdict(set)
    for item in items:
        ids[item.bank_id].add(item.pk)
    if sum(map(len, ids.values())) > MOST_ITEMS:
        raise Refusal(f"Choose at most {MOST_ITEMS:,} items at a time.")
    for bank in Bank.objects.filter(pk__in=ids):
        actor.require(permission, bank)
        lock(bank)
        yield bank, list(rows_in(bank.items.select_related("latest", "live").order_by("code"), "pk", ids[bank.pk]))


def typed(text: str, missing: str = "") -> str:
    """A reason, note or comment, trimmed. `missing` is the refusal if it may not be empty."""
    if missing and not text.strip():
        raise Refusal(missing)
    if len(text) > LONGEST_TEXT or "\0" in text:
        raise Refusal(f"Write at most {LONGEST_TEXT:,} characters of plain text.")
    return text.strip()
