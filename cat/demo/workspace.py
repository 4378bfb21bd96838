"""Work in progress for the demo's writer and reviewer: assignments, drafts, a queue and a returned item."""

from datetime import timedelta
from random import Random

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from cat.demo.logins import logins
from cat.demo.questions import write_each_type
from itembank.actors import Actor
from itembank.models import Bank, Item, ItemStatistics, Revision, Role
from itembank.models.assignments import Assignment
from itembank.models.reviews import ReviewTask, TaskState
from itembank.review.assignments import assign, attach
from itembank.review.comments import comment
from itembank.review.deciding import accept, return_item
from itembank.review.steps import Step, set_steps
from itembank.review.submitting import submit
from itembank.writing.actions import create_item, save_draft

STEPS = [
    Step("Content", "Is the key right, and the only right answer? Would a newly qualified pharmacist meet this?"),
    Step("Fairness", "Is the language plain? Does anything but the skill being tested make it harder for some?"),
]
_ORDER = "A child weighs {} kg. The order is {} mg/kg a day in {} equal doses."


@transaction.atomic
def add_work_in_progress(bank: Bank) -> None:
    """Call it once the bank has its logins, its items and an item analysis."""
    manager, writer, reviewer = (
        Actor(User.objects.get(username=logins()[role].username)) for role in (Role.MANAGER, Role.WRITER, Role.REVIEWER)
    )
    set_steps(manager, bank, STEPS)
    dosing = _assign(manager, writer, bank, "dosing", 8, 5, "Use weights that are usual for children.")
    _assign(manager, writer, bank, "dilutions", 5, 26, "The bank needs harder items here, with two steps or more.")

    def write(wording: Revision, *, submitted: bool = True) -> Item:
        item = create_item(writer, bank, wording, content=dosing.content)
        attach(writer, item, dosing)
        if submitted:
            submit(writer, [item])
        return item

    approved = write(_dose(18, 20, 3))
    for _ in STEPS:
        accept(reviewer, _due(approved))
    accept(reviewer, _due(write(_dose(32, 15, 4))))
    write(_dose(24, 25, 2))

    revised = write(_dose(14, 30, 3, question="How much should be given?"))
    return_item(reviewer, _due(revised), "Say whether you mean one dose or the whole day's.")
    save_draft(writer, revised, _dose(14, 30, 3))
    submit(writer, [revised], "It now asks for one dose.")

    returned = write(_dose(95, 12, 3))
    thread = comment(reviewer, returned, "95 kg is an adult's weight. Did you mean 9.5 kg?")
    comment(writer, returned, "Yes, the decimal point went missing. I will work the options out again.", thread)
    return_item(reviewer, _due(returned), "The weight is not plausible for a child.")

    write(_dose(21, 40, 4), submitted=False)
    submit(writer, write_each_type(writer, bank, Random(0))[:4])
    _credit_tested_items(bank, writer)


def _assign(manager: Actor, writer: Actor, bank: Bank, topic: str, count: int, days: int, advice: str) -> Assignment:
    assert writer.user is not None
    due, content = timezone.localdate() + timedelta(days), bank.content_codes.get(code=topic)
    return assign(manager, bank, writer.user, count, due, content=content, instructions=advice)


def _dose(weight: int, daily: int, doses: int, question: str = "How large is one dose?") -> Revision:
    dose = weight * daily / doses
    slips = {
        daily / doses: "The weight is left out.",
        dose / 10: "The decimal point is misplaced.",
        dose: "",
        dose * doses: "This is the whole day's amount.",
    }
    options = [
        {"id": letter, "text": f"{amount:g} mg", "rationale": slips[amount]}
        for letter, amount in zip("ABCD", sorted(slips), strict=True)
    ]
    return Revision(
        item_type="single-choice",
        stem=f"{_ORDER.format(weight, daily, doses)} {question}",
        options=options,
        key={"correct": [option["id"] for option in options if not option["rationale"]]},
        rationale=rf"${weight} \times {daily} \div {doses} = {dose:g}$",
    )


def _due(item: Item) -> ReviewTask:
    return ReviewTask.objects.get(review__item=item, state=TaskState.DUE)


def _credit_tested_items(bank: Bank, writer: Actor) -> None:
    """So that the writer has results to read: some items that were flagged, and some that were not."""
    analysed = ItemStatistics.objects.filter(administration__bank=bank).order_by("-pk")
    for rows in (analysed.filter(flags=[])[:3], analysed.exclude(flags=[])[:2]):
        bank.items.filter(pk__in=list(rows.values_list("revision__item", flat=True))).update(owner=writer.user)
