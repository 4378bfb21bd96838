from datetime import timedelta

import pytest
from django.utils import timezone

from itembank.errors import Forbidden, Refusal
from itembank.models import WritingNeed
from itembank.review import assignments
from itembank.review.deciding import accept
from itembank.review.pages.tables import deadline
from itembank.review.submitting import submit
from itembank.writing.actions import create_item
from tests.itembank.review.samples import due, news, wording


def in_days(days):
    return timezone.localdate() + timedelta(days)


def add_needs(bank, **counts):
    WritingNeed.objects.update(is_current=False)
    shared = {"blueprint": bank.blueprints.get_or_create(code="plan")[0], "run": bank.runs.create(kind="shortfalls")}
    return [
        WritingNeed.objects.create(**shared, content=area, min_difficulty=0, max_difficulty=2, needed=1, to_write=count)
        for area, count in counts.items()
    ]


def test_needs_are_shared_evenly_and_never_assigned_twice(bank, team):
    needs, writers = add_needs(bank, care=7, safety=2), [team.writer.user, team.colleague.user]
    made = assignments.assign_needs(team.manager, needs, writers, in_days(9))
    assert [(each.writer.username, str(each)) for each in made] == [
        ("writer", "5 items in care"),
        ("colleague", "2 items in care"),
        ("colleague", "2 items in safety"),
    ]
    assert news(team.writer)[0].startswith("You are asked to write 5 items in care by ")
    with pytest.raises(Refusal, match="already assigned"):
        assignments.assign_needs(team.manager, needs, writers, in_days(9))

    assignments.amend(team.manager, made[2], count=2, due=made[2].due, instructions="", is_open=False)
    assert [(need.content, need.unassigned) for need in assignments.open_needs(bank)] == [("safety", 2)]
    add_needs(bank, care=10)
    assert [(need.content, need.unassigned) for need in assignments.open_needs(bank)] == [("care", 3)]


def test_progress_follows_the_items(bank, team):
    assignment = assignments.assign(team.manager, bank, team.writer.user, 2, in_days(1))
    items = [create_item(team.writer, bank, wording()) for _ in range(2)]
    for item in items:
        assignments.attach(team.writer, item, assignment)

    def progress():
        row = assignments.with_progress(bank.assignments.all()).get()
        return (
            row.drafts,
            row.in_review,
            row.approved,
            deadline(row).text,
            assignments.unfinished(bank.assignments).count(),
        )

    assert progress() == (2, 0, 0, "1 day left", 1)
    bank.assignments.update(due=in_days(-3))
    submit(team.writer, items[:1])
    assert progress() == (1, 1, 0, "3 days late", 1)
    accept(team.reviewer, due(items[0]))
    submit(team.writer, items[1:])
    assert progress() == (0, 1, 1, "All submitted", 0)
    accept(team.reviewer, due(items[1]))
    assert progress() == (0, 0, 2, "Complete", 0)


def test_assignments_that_make_no_sense_are_refused(bank, team):
    for writer, count, days, cause in [
        (team.reviewer, 1, 1, "no role that may write"),
        (team.writer, 0, 1, "1 to 10,000"),
        (team.writer, 1, -1, "already passed"),
    ]:
        with pytest.raises(Refusal, match=cause):
            assignments.assign(team.manager, bank, writer.user, count, in_days(days))
    with pytest.raises(Forbidden):
        assignments.assign(team.writer, bank, team.writer.user, 1, in_days(1))
    assignment = assignments.assign(team.manager, bank, team.writer.user, 1, in_days(1))
    assert not assignments.visible_assignments(team.colleague)
    with pytest.raises(Forbidden):
        assignments.attach(team.colleague, create_item(team.colleague, bank, wording()), assignment)
