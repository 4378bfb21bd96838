import pytest
from django.urls import reverse

from itembank.actions.banks import create_bank
from itembank.actors import OPERATOR
from tests import factories
from tests.itembank.finding.listing import listed
from tests.itembank.writing.drafts import draft


@pytest.fixture
def items(bank):
    return factories.add_items(bank, ["A1", "A2", "B1"], content=["old"] * 3)


def confirmation(client, action, **query):
    """Opens the confirmation, and gives a function that confirms it."""
    url = reverse("admin:bulk_items", query={"action": action, **query})
    shown = client.get(url).context["form"].initial
    return lambda **fields: client.post(url, shown | fields)


def test_only_the_items_that_were_shown_change_and_only_once_confirmed(bank, items, manager):
    confirm = confirmation(manager, "status", q="A", all="on")
    assert listed(manager, status="retired") == []
    factories.add_items(bank, ["A3"])
    assert "Give a reason" in confirm(status="retired").text
    assert confirm(status="retired", reason="Out of date").url.endswith("?q=A")
    assert listed(manager, status="retired") == ["A1", "A2"]
    assert bank.audit_events.filter(actor="manager", reason="Out of date").count() == 2


def test_one_item_that_cannot_move_stops_them_all(bank, team, items, manager):
    new = draft(team.writer, bank)
    assert f"{new} is draft" in confirmation(manager, "status", all="on")(status="operational").text
    assert listed(manager, status="operational") == []


def test_codes_attributes_and_enemies_are_set_together(bank, items, manager):
    ticked = {"item": [items["A1"].pk, items["B1"].pk]}
    area = bank.content_codes.create(code="new")
    recall, apply = (bank.content_codes.create(tree="level", code=code) for code in ("recall", "apply"))
    for code in (area, recall, apply):
        confirmation(manager, "code", **ticked)(code=code.pk)
    assert [listed(manager, content=code.pk) for code in (area, recall, apply)] == [["A1", "B1"], [], ["A1", "B1"]]

    confirmation(manager, "attribute", **ticked)(name="Source", value="Handbook")
    confirmation(manager, "attribute", item=items["B1"].pk)(name="source", value="")
    assert [item.attributes for item in bank.items.order_by("code")] == [{"source": "Handbook"}, {}, {}]

    confirmation(manager, "enemies", **ticked)()
    assert [list(map(str, item.enemies.all())) for item in items.values()] == [["B1"], [], ["A1"]]


def test_another_banks_item_cannot_be_slipped_in(items, manager):
    foreign = factories.add_items(create_bank(OPERATOR, "other"), ["X"])["X"]
    reply = confirmation(manager, "attribute", all="on")(items=str(foreign.pk), name="source", value="mine")
    foreign.refresh_from_db()
    assert (reply.status_code, foreign.attributes) == (400, {})
