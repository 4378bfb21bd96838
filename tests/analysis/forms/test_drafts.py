import numpy as np
import pytest
from django.core.management import CommandError
from django.urls import reverse

from analysis.forms import actions
from analysis.forms.drafts import roles_of
from itembank.actors import OPERATOR
from itembank.errors import Forbidden, Refusal
from tests.factories import add_items, add_parameters, binary_items


def test_a_draft_is_edited_and_published_only_when_it_meets_its_blueprint(draft, command):
    codes = list(roles_of(draft))
    replacement = command("suggest_replacements", "nursing", "rn-1", codes[0])["replacements"][0]
    assert replacement["breaks"] == []
    assert not command("edit_form", "nursing", "rn-1", "--remove", codes[0])["meets_blueprint"]
    with pytest.raises(CommandError, match="Length needs 8 items, and has 7"):
        command("publish_form", "nursing", "rn-1")
    edited = command("edit_form", "nursing", "rn-1", "--add", replacement["item"], "--move", replacement["item"], 1)
    assert edited["items"] == [replacement["item"], *codes[1:]]
    assert command("publish_form", "nursing", "rn-1")["content_hash"]
    with pytest.raises(CommandError, match="cannot change"):
        command("edit_form", "nursing", "rn-1", "--remove", codes[1])
    with pytest.raises(Refusal, match="stays on record"):
        actions.discard_form(OPERATOR, draft)


def test_bad_edits_change_nothing(draft, bank, member):
    codes = list(roles_of(draft))
    for change, message in [
        ({"add": [codes[0]]}, "twice"),
        ({"add": ["X9"]}, "not eligible: X9"),
        ({"remove": ["X9"]}, "not in rn-1: X9"),
        ({"move": {codes[0]: 10}}, "from 1 to 9"),
    ]:
        with pytest.raises(Refusal, match=message):
            actions.edit_form(OPERATOR, draft, **change)
    with pytest.raises(Refusal, match="Someone else"):
        actions.set_items(OPERATOR, draft, codes[1:], expected=codes[::-1])
    with pytest.raises(Forbidden):
        actions.set_items(member(bank, "auditor"), draft, codes[1:])
    assert list(roles_of(draft)) == codes


def test_a_published_form_keeps_its_parameters_and_its_copy_takes_the_new_ones(draft, bank, command):
    before = command("publish_form", "nursing", "rn-1")
    add_parameters(bank, binary_items(np.zeros(40), a=2.0))
    assert command("show_form", "nursing", "rn-1")["information"] == before["information"]
    assert command("create_form", "nursing", "again", "--copy", "rn-1")["information_at_cut"] == pytest.approx(8)
    found = command("form_efficiency", "nursing", "again", "--against", "rn-1")
    assert found["relative_efficiency"][40] == pytest.approx(8 / before["information_at_cut"])
    assert len(found["what_ifs"]) == 8


def test_an_item_blocked_since_assembly_stops_publishing_until_it_is_replaced(draft, bank, command):
    lost = next(iter(roles_of(draft)))
    bank.items.filter(code=lost).update(blocked_reason="leaked")
    OPERATOR.record(bank, "block item", bank.items.get(code=lost))
    with pytest.raises(CommandError, match=f"Usable items.*{lost}"):
        command("publish_form", "nursing", "rn-1")
    assert lost not in command("edit_form", "nursing", "rn-1", "--replace-unusable")["items"]
    assert command("publish_form", "nursing", "rn-1")["published"]


def test_a_form_with_no_blueprint_may_hold_pretest_items(stocked, command):
    command("create_form", "nursing", "free")
    command("edit_form", "nursing", "free", "--add", "I0001", "P1")
    assert command("publish_form", "nursing", "free")["roles"] == ["scored", "pretest"]


def test_a_first_form_is_published_before_anything_is_calibrated(bank, command):
    add_items(bank, ["N1", "N2"])
    command("create_form", "nursing", "first")
    command("edit_form", "nursing", "first", "--add", "N1", "N2")
    assert command("publish_form", "nursing", "first")["roles"] == ["scored", "scored"]


def test_the_booklet_gives_nothing_away_and_the_key_follows_its_order(draft, command, tmp_path):
    command("print_form", "nursing", "rn-1", tmp_path / "booklet.html")
    command("print_form", "nursing", "rn-1", tmp_path / "key.html", "--key")
    booklet, key = ((tmp_path / name).read_text() for name in ("booklet.html", "key.html"))
    codes = list(roles_of(draft))
    assert booklet.count("&lt; 50?") == 9
    assert not any(word in booklet for word in [*codes, "retest"])
    assert sorted(codes, key=lambda code: key.index(f">{code}<")) == codes


def test_the_workbench_finds_items_by_words_or_by_a_condition(draft, bank, member, client):
    client.force_login(member(bank, "test_developer").user)

    def find(words):
        view = {"cut": 0, "mean": 0, "sd": 1, "q": words}
        return client.get(reverse("admin:workbench_candidates", args=[draft.pk]), view).json()

    assert [item["code"] for item in find("difficulty > 1.95")["items"]] == ["I0040"]
    assert {item["content"] for item in find("PHARMA")["items"]} == {"pharmacology"}
    assert "Did you mean difficulty?" in find("dificulty > 1")["refusal"]
