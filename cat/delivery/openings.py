"""Opening a frozen form for delivery, and closing it."""

from django.db import transaction
from django.utils import timezone

from cat.delivery.form_rules import FormRules
from cat.delivery.slots import load_slots, require_markable
from itembank.actions.banks import lock
from itembank.actors import Actor, Permission
from itembank.errors import Refusal
from itembank.models import Administration, Form
from itembank.models.delivery import FormOpening
from itembank.validation import check_fields


def newest_opening(form: Form) -> FormOpening | None:
    return form.openings.select_related("administration").order_by("pk").last()


@transaction.atomic
def open_form(actor: Actor, form: Form, administration_code: str, rules: FormRules) -> FormOpening:
    """Let candidates sit the form, in an administration that is made if it is new. Open sittings keep their rules."""
    actor.require(Permission.ASSEMBLE, form.bank)
    if not form.frozen_at:
        raise Refusal(f"The form {form} is a draft. Publish it first.")
    check_fields(Administration(code=administration_code), "code")
    require_markable(load_slots(form, {}).values())
    lock(form.bank)
    first_day = timezone.localdate(max(rules.opens or timezone.now(), timezone.now()))
    administration, _ = form.bank.administrations.get_or_create(
        code=administration_code, defaults={"form": form, "held_on": first_day}
    )
    if administration.form_id != form.pk or administration.is_trial:
        raise Refusal(f"The administration {administration} is not for candidates on {form}. Choose another code.")
    return _add_opening(actor, "open form", form, administration, rules)


@transaction.atomic
def close_form(actor: Actor, form: Form) -> FormOpening:
    """Let no more sittings start. Those that are open go on."""
    actor.require(Permission.ASSEMBLE, form.bank)
    lock(form.bank)
    if (opening := newest_opening(form)) is None:
        raise Refusal(f"The form {form} has not been opened for delivery.")
    rules, now = FormRules(**opening.rules), timezone.now()
    closed = rules.model_copy(update={"opens": None, "closes": min(rules.closes or now, now)})
    return _add_opening(actor, "close form", form, opening.administration, closed)


def _add_opening(
    actor: Actor, action: str, form: Form, administration: Administration, rules: FormRules
) -> FormOpening:
    last, values = newest_opening(form), rules.model_dump(mode="json")
    if last and (last.administration, last.rules) == (administration, values):
        return last
    after = {"administration": administration.code, **values}
    actor.record(form.bank, action, form, before=last.rules if last else None, after=after)
    return form.openings.create(administration=administration, rules=values)
