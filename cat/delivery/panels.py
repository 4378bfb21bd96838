"""What delivery adds to the pages of sittings, administrations, exams, pools and forms."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from cat.delivery.delivered import DeliveredTest, delivered_test
from cat.delivery.form_rules import FormRules
from cat.delivery.history import Ending, ending
from cat.delivery.openings import newest_opening
from cat.delivery.replay import Replay, replay
from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button
from itembank.admin.pages import link_to, page_url, run_link
from itembank.links import item_links
from itembank.models import Administration, Exam, Form, ParameterVersion, Pool, Sitting, SittingStatus
from itembank.reports.description import Block, Chart, Facts, Guide, Link, Section, Series, Table, Text
from itembank.reports.runs import flattened

_ENDINGS = {
    None: "By its rules",
    Ending.TIME: "Time ran out",
    Ending.IDLE: "Left too long",
    Ending.EARLY: "Ended early",
}


def _button(label: str, name: str, row: Any, **options: Any) -> Button:
    return Button(label, reverse(f"admin:{name}", args=[row.pk]), **options)


def sitting_buttons(request: HttpRequest, sitting: Sitting) -> Iterator[Button]:
    status, administration = sitting.status, sitting.administration
    has_report = (status == SittingStatus.FINISHED or administration.is_trial) and sitting.results.exists()
    if has_report:
        yield _button("Candidate's report", "candidate_report", sitting)
    if status == SittingStatus.VOIDED or not Actor.of(request).can(Permission.APPROVE, administration.bank):
        return
    if has_report and not sitting.released_at:
        yield _button("Release", "release_sitting", sitting, primary=True)
    if status == SittingStatus.OPEN:
        yield _button("Add time", "add_sitting_time", sitting)
    is_held = status == SittingStatus.HELD
    yield _button("Lift the hold", "lift_hold", sitting) if is_held else _button("Hold", "hold_sitting", sitting)
    yield _button("Void", "void_sitting", sitting)


def administration_buttons(request: HttpRequest, administration: Administration) -> Iterator[Button]:
    if not administration.is_trial and Actor.of(request).can(Permission.APPROVE, administration.bank):
        if administration.form_id or administration.exam_id:
            yield _button("Release results", "release_results", administration)
        if administration.setups.exists():
            yield _button("Add time", "add_time", administration)


def exam_buttons(request: HttpRequest, exam: Exam) -> Iterator[Button]:
    if pool := exam.pools.filter(is_active=True).first():
        yield from pool_buttons(request, pool)


def pool_buttons(request: HttpRequest, pool: Pool) -> Iterator[Button]:
    if pool.frozen_at and Actor.of(request).can(Permission.ASSEMBLE, pool.exam.bank):
        yield _button("Try it", "try_pool", pool, post=True)


def form_buttons(request: HttpRequest, form: Form) -> Iterator[Button]:
    if form.frozen_at and Actor.of(request).can(Permission.ASSEMBLE, form.bank):
        yield _button("Try it", "try_form", form, post=True, menu="Deliver")
        yield _button("Open for delivery", "open_form", form, menu="Deliver")
        if form.openings.exists():
            yield _button("Close", "close_form", form, post=True, menu="Deliver")


def form_panel(request: HttpRequest, form: Form) -> Iterator[Section]:
    if opening := newest_opening(form):
        rules = FormRules(**opening.rules)
        facts = [
            ("Now", "Open" if rules.is_open(timezone.now()) else "Closed"),
            ("Into", link_to(opening.administration)),
        ]
        yield Section("Delivery", [Facts([*facts, *flattened(rules.model_dump(mode="json", exclude_defaults=True))])])


def administration_panel(request: HttpRequest, administration: Administration) -> Iterator[Section]:
    if administration.is_trial:
        yield Section("Delivery", [Text("These are trials by staff. No analysis reads them.", "caution")])
    elif administration.setups.exists():
        finished = Q(status=SittingStatus.FINISHED)
        states = {
            "Open": Q(status=SittingStatus.OPEN),
            "Provisional": finished & Q(released_at=None),
            "Released": finished & ~Q(released_at=None),
            "Held": Q(status=SittingStatus.HELD),
            "Voided": Q(status=SittingStatus.VOIDED),
        }
        counts = administration.sittings.aggregate(**{name: Count("pk", filter=q) for name, q in states.items()})
        yield Section("Delivery", [Facts(list(counts.items()))])


def sitting_panel(request: HttpRequest, sitting: Sitting) -> Iterator[Section]:
    if sitting.setup_id:
        test, again = delivered_test(sitting), replay(Actor.of(request), sitting)
        yield Section("Delivery", [Facts(_terms(test, sitting))])
        yield Section("Replay", list(_replay_blocks(test, again)))


def _terms(test: DeliveredTest, sitting: Sitting) -> list[tuple[str, Any]]:
    setup, start = test.setup, sitting.start
    facts = {
        "Result": sitting.ended_at and not test.is_trial and ("Released" if sitting.released_at else "Provisional"),
        "Released (UTC)": sitting.released_at,
        "Ended": sitting.ended_at and _ENDINGS[ending(sitting)],
        "Deadline (UTC)": sitting.deadline,
        "Extra time": start["extra_time"] != 1 and f"{start['extra_time']:g} times",
        "Items seen before": len(start["seen"]),
        "Started by": start["by"],
        "Frozen as": Link(test.item_set.content_hash[:12], page_url(test.item_set)),
        "Rules": setup.rules and f"Version {setup.rules.number}",
        "Passing standard": setup.standard and str(setup.standard),
        "Standard set by": setup.standard and run_link(setup.standard.run_id),
        "Table made by": setup.conversion_table and run_link(setup.conversion_table.run_id),
        "Corrected keys": ", ".join(slot.code for slot in test.slots.values() if slot.marking.rule),
        "Engine": setup.details.get("engine") and f"Version {setup.details['engine']}",
    }
    return [(name, value) for name, value in facts.items() if value]


def _replay_blocks(test: DeliveredTest, again: Replay) -> Iterator[Block]:
    if again.matches:
        yield Text("Worked out again from its record, the sitting has the same items and result.", "good")
    else:
        yield Text(f"The replay differs from the record. {' '.join(again.differences)}", "bad")
    if estimated := [step for step in again.steps if step.theta is not None]:
        positions, theta, se, items = zip(*((s.position, s.theta, s.se, s.item) for s in estimated), strict=True)
        series = Series("Estimate and its error", positions, theta, "line-points", labels=items, errors=se)
        guides = [Guide("y", test.setup.standard.cut, "Cut")] if test.setup.standard else []
        yield Chart("The estimate after each answer", "Position", "Theta", [series], guides)
    links = item_links(test.bank, (step.item for step in again.steps))
    rows = [
        (
            step.position,
            links[step.item],
            step.revision,
            step.role,
            step.score,
            *((step.theta, step.se) if test.setup.pool_id else ()),
            step.parameter_version
            and Link(f"Version {step.parameter_version}", page_url(ParameterVersion(pk=step.parameter_version))),
            run_link(step.run),
            step.reason,
        )
        for step in again.steps
    ]
    estimates = ["Theta", "Error"] if test.setup.pool_id else []
    yield Table("", ["Position", "Item", "Revision", "Role", "Score", *estimates, "Parameters", "From", "Why"], rows)
