"""Whether a candidate may sit again, and what they have seen before."""

from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from cat.delivery.delivered import DeliveredTest
from cat.delivery.form_rules import FormRules
from itembank.actions.bulk import rows_in
from itembank.errors import Conflict
from itembank.models import Revision, Sitting, SittingStatus


def check_retake(test: DeliveredTest, history: Sequence[Sitting]) -> None:
    """Attempts at one exam count together, and so do those on all of a bank's forms. A voided one does not count."""
    here, rules = test.setup.administration, test.delivery
    attempts = [
        sitting
        for sitting in history
        if sitting.status != SittingStatus.VOIDED
        and sitting.administration.exam_id == here.exam_id
        and (here.exam_id or sitting.administration.form_id)
    ]
    if not attempts:
        return
    if any(sitting.status == SittingStatus.HELD for sitting in attempts):
        raise Conflict("The candidate has a sitting on hold, and cannot begin another until that is settled.")
    if rules.max_attempts and len(attempts) >= rules.max_attempts:
        raise Conflict(f"The candidate has had the most attempts that the rules allow ({rules.max_attempts}).")
    if not rules.retake_after_pass and any(map(_passed, attempts)):
        raise Conflict("The candidate has already passed.")
    # An imported sitting's own time is that of its import.
    last = max(timezone.localdate(each.sat_at) if each.setup_id else each.administration.held_on for each in attempts)
    if rules.wait_days and timezone.localdate() < (first_day := last + timedelta(days=rules.wait_days)):
        raise Conflict(f"The candidate may sit again from {first_day}.")
    opening = test.setup.opening
    has_sat_it = any(sitting.administration.form_id == here.form_id for sitting in attempts)
    if opening and has_sat_it and not FormRules(**opening.rules).retake_same_form:
        raise Conflict("The candidate has already sat this form. Give them another.")


def seen_items(test: DeliveredTest, history: Sequence[Sitting]) -> list[str]:
    """The pool's items that the candidate has met, in any revision and any sitting, even a voided one."""
    if test.delivery.seen_items == "allow" or not test.setup.pool_id:
        return []
    shown = {pk for sitting in history for pk in sitting.revisions}
    codes = rows_in(Revision.objects.values_list("item__code", flat=True), "pk", shown)
    return sorted(test.by_code.keys() & set(codes))


def _passed(sitting: Sitting) -> bool:
    return bool(sitting.results.order_by("pk").values_list("passed", flat=True).last())
