"""What is in force for a sitting that begins now."""

from itertools import count
from typing import Any

from django.db import transaction
from django.utils import timezone

from cat.delivery.form_rules import FormRules
from cat.delivery.openings import newest_opening
from cat.engine.version import ENGINE_VERSION
from cat.pools.rules import exam_rules
from itembank.actions.banks import lock
from itembank.errors import Conflict
from itembank.item_types.marking import rules_in_force
from itembank.models import Administration, Bank, Exam, Form, Pool
from itembank.models.base import CODE_LENGTH
from itembank.models.delivery import Setup
from itembank.models.exams import standard_in_force
from itembank.plain import content_hash


def current_setup(target: Exam | Form | Pool, *, is_trial: bool) -> str:
    """The id of a stored setup. An exam is sat on its active pool."""
    if isinstance(target, Form):
        return _form_setup(target, is_trial)
    pool = target if isinstance(target, Pool) else target.pools.filter(is_active=True).first()
    if pool is None:
        raise Conflict(f"The exam {target} has no active pool.")
    return _pool_setup(pool, is_trial)


def _pool_setup(pool: Pool, is_trial: bool) -> str:
    # Imported on use, here and below, so that loading the routes loads no mathematics.
    from cat.pools.loading import exposure_in_force

    exam, bank = pool.exam, pool.exam.bank
    administration = _administration(bank, f"{exam}-{pool}", is_trial, exam=exam, pool=pool, is_adaptive=True)
    standard = standard_in_force(bank, exam, timezone.localdate())
    details = {"engine": ENGINE_VERSION, "exposure": exposure_in_force(pool, exam_rules(exam))}
    return _stored(administration, details, pool=pool, rules=exam.current_rules(), standard=standard)


def _form_setup(form: Form, is_trial: bool) -> str:
    from analysis.scoring.fixed_form import FixedForm

    opening = newest_opening(form)
    if is_trial:
        fixed, administration = FixedForm.load(form), _administration(form.bank, form.code, True, form=form)
    elif opening and FormRules(**opening.rules).is_open(timezone.now()):
        fixed, administration = FixedForm.load(form), opening.administration
    else:
        raise Conflict(f"The form {form} is not open for delivery.")
    standard = standard_in_force(form.bank, None, timezone.localdate() if is_trial else administration.held_on)
    table = form.conversion_tables.filter(standard=standard).order_by("number").last()
    details = {"parameter_versions": fixed.parameters.version_ids, "needs_table": form.conversion_tables.exists()}
    return _stored(administration, details, opening=opening, standard=standard, conversion_table=table)


def _stored(administration: Administration, details: dict[str, Any], **rows: Any) -> str:
    details["scoring_rules"] = sorted(rule.pk for rule in rules_in_force(administration.bank).values())
    ids = {name: row and row.pk for name, row in rows.items()}
    # The time keeps apart the setups of databases that have reused an id.
    key = content_hash(administration.pk, administration.created_at, ids, details)[:32]
    fields = {"bank_id": administration.bank_id, "administration": administration, "details": details, **rows}
    return Setup.objects.get_or_create(pk=key, defaults=fields)[0].pk


def _administration(bank: Bank, name: str, is_trial: bool, **design: Any) -> Administration:
    """The one that gathers these sittings, made for the first of them."""
    existing = bank.administrations.filter(is_trial=is_trial, **design)
    if found := existing.first():
        return found
    name = name[: CODE_LENGTH - 20] + ("-trials" if is_trial else "")
    with transaction.atomic():
        lock(bank)
        codes = (name if number == 1 else f"{name}-{number}" for number in count(1))
        free = next(code for code in codes if not bank.administrations.filter(code=code).exists())
        return existing.first() or bank.administrations.create(code=free, is_trial=is_trial, **design)
