from django.db import transaction

from itembank.actors import Actor, Permission
from itembank.models import Bank, SittingFilter
from itembank.selection import Selection
from itembank.validation import check_fields


@transaction.atomic
def save_filter(actor: Actor, bank: Bank, code: str, selection: Selection) -> SittingFilter:
    """Create a stored filter, or replace its conditions. Earlier runs keep the conditions that they used."""
    actor.require(Permission.ANALYSE, bank)
    stored = bank.sitting_filters.filter(code=code).first() or SittingFilter(bank=bank, code=code, conditions={})
    check_fields(stored, "code")
    before, stored.conditions = stored.conditions, selection.model_dump(mode="json", exclude_defaults=True)
    stored.save()
    actor.record(bank, "save filter", stored, before=before, after=stored.conditions)
    return stored


def stored_selection(actor: Actor, bank: Bank, code: str | None) -> Selection:
    """The conditions of a stored filter, or none when no filter is named."""
    return Selection(**actor.find(bank.sitting_filters.all(), code=code).conditions) if code else Selection()
