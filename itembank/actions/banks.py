from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from itembank.actors import Actor, Permission
from itembank.errors import Forbidden, Refusal
from itembank.models import Bank, Role
from itembank.thresholds import Thresholds
from itembank.validation import check_fields, validated


def lock(bank: Bank) -> None:
    """Hold off other changes to the bank until this transaction ends, and reload it."""
    bank.refresh_from_db(from_queryset=Bank.objects.select_for_update(no_key=True))


@transaction.atomic
def create_bank(actor: Actor, code: str, name: str = "") -> Bank:
    if not actor.runs_the_site:
        raise Forbidden("Only the site's administrators may create a bank.")
    check_fields(Bank(code=code, name=name), "code", "name")
    bank, created = Bank.objects.get_or_create(code=code, defaults={"name": name})
    if not created:
        raise Refusal(f"There is already a bank {code!r}.")
    actor.record(bank, "create bank", bank)
    return bank


@transaction.atomic
def set_thresholds(actor: Actor, bank: Bank, changes: Mapping[str, Any]) -> None:
    actor.require(Permission.MANAGE, bank)
    lock(bank)
    before = bank.changed_thresholds
    thresholds = validated(Thresholds, {**before, **changes}, "The thresholds")
    bank.changed_thresholds = thresholds.model_dump(exclude_defaults=True)
    bank.save(update_fields=["changed_thresholds"])
    actor.record(bank, "set thresholds", bank, before=before, after=bank.changed_thresholds)


@transaction.atomic
def set_roles(actor: Actor, bank: Bank, user: User, roles: set[Role]) -> None:
    """Give a person exactly these roles in the bank."""
    actor.require(Permission.MANAGE, bank)
    lock(bank)
    held = bank.memberships.filter(user=user)
    before = sorted(held.values_list("role", flat=True))
    held.delete()
    for role in roles:
        bank.memberships.create(user=user, role=role)
    actor.record(bank, "set roles", user, before={"roles": before}, after={"roles": sorted(roles)})
