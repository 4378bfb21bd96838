from django.db import transaction

from itembank.actions.banks import lock
from itembank.actions.item_sets import Roles, freeze
from itembank.actors import Actor, Permission
from itembank.errors import Refusal
from itembank.models import Bank, Form
from itembank.validation import check_fields


@transaction.atomic
def import_form(actor: Actor, bank: Bank, code: str, roles: Roles, *, reason: str = "") -> tuple[Form, bool]:
    """A frozen form of these items, and whether it is new. `reason` allows parameters from too few responses."""
    actor.require(Permission.ASSEMBLE, bank)
    lock(bank)
    check_fields(Form(code=code), "code")
    form, created = bank.forms.get_or_create(code=code)
    if not created and list(form.entries.values_list("revision__item__code", "role")) != list(roles.items()):
        raise Refusal(f"The form {form} already has other items, roles or order. Give this one another code.")
    if not form.frozen_at:
        freeze(actor, form, roles, reason=reason)
    return form, created
