"""Creating, editing and publishing fixed forms."""

from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction

from analysis import assembly
from analysis.forms.drafts import MAX_FORM_LENGTH, Draft, open_draft, roles_of
from itembank.actions.banks import lock
from itembank.actions.item_sets import Roles, fill, freeze
from itembank.actors import Actor, Permission
from itembank.errors import Refusal, name_some
from itembank.models import Bank, Blueprint, Form, Run
from itembank.plain import plain
from itembank.validation import check_fields


@transaction.atomic
def create_form(
    actor: Actor, bank: Bank, code: str, roles: Roles, *, blueprint: Blueprint | None = None, run: Run | None = None
) -> Form:
    """A draft of these items, which may be none."""
    actor.require(Permission.ASSEMBLE, bank)
    lock(bank)
    form = Form(bank=bank, code=code, blueprint=blueprint, run=run)
    check_fields(form, "code")
    if bank.forms.filter(code=code).exists():
        raise Refusal(f"{bank} already has a form {code!r}. Choose another code.")
    form.save()
    actor.record(bank, "create form", form, after={"blueprint": blueprint and blueprint.code})
    fill(actor, form, roles)
    return form


def copy_form(actor: Actor, original: Form, code: str, *, blueprint: Blueprint | None = None) -> Form:
    """A draft of those of the original's items that are still usable."""
    actor.require(Permission.ASSEMBLE, original.bank)
    draft = open_draft(original)
    roles = {item: role for item, role in draft.roles.items() if item not in draft.unusable}
    return create_form(actor, original.bank, code, roles, blueprint=blueprint or original.blueprint)


def set_items(actor: Actor, form: Form, codes: Sequence[str], *, expected: Sequence[str] | None = None) -> None:
    """Give a draft these items, in this order. `expected` are the items that the editor last saw in it."""
    draft = _open_for_change(actor, form)
    if len(codes) > MAX_FORM_LENGTH:
        raise Refusal(f"A form can hold {MAX_FORM_LENGTH:,} items at most.")
    draft.specification.vector(codes)
    with transaction.atomic():
        lock(form.bank)
        if list(roles_of(form)) != list(draft.codes if expected is None else expected):
            raise Refusal(f"Someone else has changed {form}. Look at it again, and repeat your change.")
        fill(actor, form, draft.roles_for(codes))


def edit_form(
    actor: Actor,
    form: Form,
    *,
    remove: Iterable[str] = (),
    swap: Mapping[str, str] | None = None,
    add: Iterable[str] = (),
    move: Mapping[str, int] | None = None,
) -> None:
    """Apply the changes in the order of the arguments. `move` gives positions from 1."""
    before, swap, remove = list(roles_of(form)), swap or {}, list(remove)
    codes = [swap.get(code, code) for code in before if code not in remove] + list(add)
    absent = [code for code in (*remove, *swap) if code not in before] + [c for c in move or {} if c not in codes]
    if absent:
        raise Refusal(f"These items are not in {form}: {name_some(absent)}.")
    for code, position in (move or {}).items():
        if not 1 <= position <= len(codes):
            raise Refusal(f"Positions in {form} run from 1 to {len(codes)}, not {position}.")
        codes.insert(position - 1, codes.pop(codes.index(code)))
    set_items(actor, form, codes, expected=before)


def replace_unusable(actor: Actor, form: Form) -> None:
    """Swap each item that has been blocked, rested or retired for the best replacement."""
    draft = _open_for_change(actor, form)
    codes = draft.codes
    for code in draft.unusable:
        found = draft.replacements(code, codes=codes, limit=1)
        if not found:
            raise Refusal(f"The bank has no item to put in place of {code}.")
        codes[codes.index(code)] = found[0].item
    set_items(actor, form, codes, expected=draft.codes)


@transaction.atomic
def publish_form(actor: Actor, form: Form, *, reason: str = "") -> None:
    """Freeze a draft that meets its blueprint. `reason` allows parameters from too few responses."""
    actor.require(Permission.ASSEMBLE, form.bank)
    lock(form.bank)
    form.refresh_from_db()
    if form.frozen_at:
        return
    draft = open_draft(form, fresh=True)
    checks = draft.checks()
    assembly.refuse_unmet(f"{form} does not meet its blueprint, so it cannot be published.", checks)
    form.blueprint_checks = plain(checks)
    form.save(update_fields=["blueprint_checks"])
    freeze(actor, form, draft.roles_for(draft.codes), reason=reason)


@transaction.atomic
def discard_form(actor: Actor, form: Form) -> None:
    actor.require(Permission.ASSEMBLE, form.bank)
    lock(form.bank)
    form.refresh_from_db()
    if form.frozen_at or form.administrations.exists():
        raise Refusal(f"{form} has been published or used, so it stays on record.")
    actor.record(form.bank, "discard form", form, before={"items": list(roles_of(form))})
    form.delete()


def _open_for_change(actor: Actor, form: Form) -> Draft:
    actor.require(Permission.ASSEMBLE, form.bank)
    if form.frozen_at:
        raise Refusal(f"The form {form} is published, and cannot change. Make a copy of it.")
    return open_draft(form)
