"""Setting a bank's review steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from itembank.actions.banks import lock
from itembank.actors import Actor, Permission
from itembank.errors import Refusal, name_some
from itembank.models import Bank
from itembank.models.reviews import ReviewStep
from itembank.notices import people_who
from itembank.review.batches import typed
from itembank.validation import check_fields

MOST_STEPS = 8


@dataclass(frozen=True)
class Step:
    name: str
    guidance: str = ""
    reviewers: Sequence[User] = ()


@transaction.atomic
def set_steps(actor: Actor, bank: Bank, steps: Sequence[Step]) -> None:
    """Replace the bank's steps. Reviews that have begun keep theirs."""
    actor.require(Permission.MANAGE, bank)
    lock(bank)
    if not 1 <= len(steps) <= MOST_STEPS:
        raise Refusal(f"A bank has from 1 to {MOST_STEPS} review steps.")
    if len({step.name.strip().casefold() for step in steps}) < len(steps):
        raise Refusal("Each step needs a name of its own.")
    named = {user for step in steps for user in step.reviewers}
    if unable := sorted(map(str, named - set(people_who(Permission.REVIEW_ITEMS, bank)))):
        raise Refusal(f"These people have no role that may review items in {bank}: {name_some(unable)}.")
    before = _described(bank)
    bank.review_steps.all().delete()
    for position, step in enumerate(steps, 1):
        row = ReviewStep(bank=bank, position=position, name=typed(step.name), guidance=typed(step.guidance))
        check_fields(row, "name")
        row.save()
        row.reviewers.set(step.reviewers)
    actor.record(bank, "set review steps", bank, before=before, after=_described(bank))


def _described(bank: Bank) -> dict[str, Any]:
    return {"steps": [[step.name, *sorted(map(str, step.reviewers.all()))] for step in bank.review_steps.all()]}
