import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from analysis.forms.blueprints import save_blueprint
from itembank.actors import OPERATOR, Permission
from itembank.admin import home_panels
from itembank.models import ItemStatistics
from itembank.reports.description import Text
from itembank.review.assignments import assign
from itembank.review.deciding import return_item
from itembank.review.health import Stock, open_flags
from itembank.review.performance import describe, performances
from itembank.thresholds import Thresholds
from itembank.writing.actions import create_item
from tests.factories import add_items
from tests.itembank.review.samples import approved, due, submitted, wording
from tests.itembank.review.test_assignments import in_days


def analyse(bank, item, **found):
    administration, _ = bank.administrations.get_or_create(code="spring")
    run = bank.runs.create(kind="item-analysis")
    run.administrations.add(administration)
    return ItemStatistics.objects.create(run=run, administration=administration, revision=item.live, **found)


def test_coverage_counts_usable_items_against_blueprints_and_exams(bank, team):
    care = bank.content_codes.create(code="care")
    bank.content_codes.create(code="wounds", parent=care)
    add_items(bank, [f"I{number}" for number in range(10)], content=["care"] * 2 + ["wounds"] * 6 + ["safety"] * 2)
    bank.items.filter(code="I0").update(blocked_reason="Leaked")
    bank.items.filter(code="I9").update(status="resting")
    create_item(team.writer, bank, wording(), content=care)
    assign(team.manager, bank, team.writer.user, 5, in_days(3), content=care)
    rows = [
        {"constraint": "length", "type": "count", "min": 4, "max": 4},
        {"constraint": "Caring", "type": "share", "condition": "content = care", "min": 0.5},
        {"constraint": "each", "type": "count", "attribute": "content_1", "min": 1},
        {"constraint": "hard", "type": "count", "condition": "difficulty > 1", "min": 1},
    ]
    save_blueprint(OPERATOR, bank, "plan", rows)
    exam = bank.exams.create(code="licence")
    exam.rule_versions.create(number=1, rules={"max_items": 10, "content": {"care": 0.6, "safety": 0.4}})
    found = {
        plan: [
            (each.target.name, each.target.share, each.usable, each.tests, each.coming, each.assigned) for each in rows
        ]
        for plan, rows in Stock(bank).coverage()
    }
    assert found == {
        "blueprint plan": [("Caring", 0.5, 7, 3.5, 1, 5), ("care", 0.25, 7, 7, 1, 5), ("safety", 0.25, 1, 1, 0, 0)],
        "exam licence": [("care", 0.6, 7, 7 / 6, 1, 5), ("safety", 0.4, 1, 0.25, 0, 0)],
    }


def test_only_the_newest_analysis_counts_and_only_until_it_is_decided(bank, team):
    item = approved(team, bank)
    analyse(bank, item, responses=100, p=0.5, flags=["Old"])
    newest = analyse(bank, item, responses=400, p=0.6, flags=["New"])
    assert [(each["run"], each["count"]) for each in open_flags(bank)] == [(newest.run_id, 1)]
    assert performances([item])[item.pk].words == "Of 400 candidates, 60% got it right."
    ItemStatistics.objects.filter(pk=newest.pk).update(decision="approve")
    assert open_flags(bank) == []


@pytest.mark.parametrize(
    ("responses", "p", "correlation", "details", "headline", "words"),
    [
        (12, 0.5, 0.4, {}, "Too early to say", "the 12 so far"),
        (500, 0.6, 0.4, {}, "Works well", "did clearly better"),
        (500, 0.99, 0.2, {}, "Very easy", "easier than this bank aims for"),
        (500, 0.1, -0.2, {"flag_kinds": ["key"], "suggested_key": "A"}, "Check the key", "preferred A to the key"),
        (500, 0.6, 0.05, {"flag_kinds": ["low-discrimination"]}, "Tells little", "little better"),
        (500, 0.6, 0.4, {"flag_kinds": ["large-dif"]}, "Check its fairness", "one group"),
        (500, 0.6, 0.4, {"options": [{"option": "A", "keyed": False, "proportion": 0.01}]}, "Works well", "chose A"),
    ],
)
def test_performance_is_told_in_plain_words(responses, p, correlation, details, headline, words):
    found = {"responses": responses, "p": p, "corrected_point_biserial": correlation, "details": details}
    told = describe(ItemStatistics(revision=wording(), **found), Thresholds())
    assert told.headline == headline
    assert words in told.words


def test_each_role_sees_what_needs_it_with_a_fixed_number_of_queries(bank, team, client, monkeypatch):
    monkeypatch.setattr("itembank.admin.home.HOME_PANELS", panels := [])
    monkeypatch.setattr(home_panels, "HOME_PANELS", panels)
    home_panels.register_home_panel(lambda request, bank: [Text(f"Rotation of {bank}")], Permission.MANAGE)

    def add_work():
        assign(team.manager, bank, team.writer.user, 2, in_days(3))
        bank.assignments.update(due=in_days(-1))
        analyse(bank, approved(team, bank), responses=100, p=0.5, flags=["Flag"])
        return_item(team.reviewer, due(submitted(team.writer, bank)), "Unclear.")
        submitted(team.writer, bank)
        create_item(team.writer, bank, wording())

    def visit(actor, name):
        client.force_login(actor.user)
        with CaptureQueriesContext(connection) as queries:
            return client.get(reverse(f"admin:{name}")).text, len(queries)

    expected = {
        team.writer: ["Returned to you", "Your assignments", "Your drafts", "How your latest items did"],
        team.reviewer: ["Awaiting your review"],
        team.manager: ["Late assignments", "Pipeline", "Flags that await", "Rotation of nursing"],
        team.colleague: ["Nothing needs you today"],
    }
    pages = [*((actor, "index") for actor in expected), (team.manager, "assignments"), (team.manager, "review_queue")]
    add_work()
    before = [visit(*page) for page in pages]
    for (text, _), titles in zip(before, expected.values(), strict=False):
        assert [title for each in expected.values() for title in each if title in text] == titles
    add_work()
    assert [visit(*page)[1] for page in pages] == [count for _, count in before]
