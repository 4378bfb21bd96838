import re
import time
from io import BytesIO

import pytest
from django.core.management import CommandError
from PIL import Image

from cat.delivery.media import LINK_SECONDS
from itembank.actions.item_sets import freeze
from itembank.actors import OPERATOR
from itembank.models import Result
from itembank.rendering.images import clean_image, store_image
from tests.cat.delivery.programme import RIGHT, WORDING, WRONG, add_form, codes_in
from tests.factories import add_items

FORM = {"of": "forms/one"}
FIELDS = ("sitting", "raw_score", "theta", "se", "reported_score", "passed", "details", "standard", "conversion_table")


@pytest.mark.parametrize("has_table", [False, True])
def test_a_live_form_is_scored_just_as_its_administration_is(bank, api, command, has_table):
    add_form(bank)
    if has_table:
        command("equate", "nursing", "one", "--approve")
    states = api.answer(api.start("mixed", **FORM).json(), RIGHT, WRONG, WRONG, RIGHT, {"response": []}, RIGHT, RIGHT)
    assert codes_in(states) == ["F0001", "F0002", "N", "F0003", "F0004", "F0005", "F0006"]
    left = api.answer(api.start("left", **FORM).json(), RIGHT, RIGHT)[-1]
    assert api.send("post", f"sittings/{left['id']}/end").json()["result"]["cut_short"] == "early"
    live = list(Result.objects.order_by("sitting__candidate").values(*FIELDS))
    assert [(each["raw_score"], each["passed"]) for each in live] == [(4, True), (2, False)]
    assert {each["conversion_table"] is not None for each in live} == {has_table}
    command("score", "nursing", "spring")
    assert list(Result.objects.exclude(run=None).order_by("sitting__candidate").values(*FIELDS)) == live
    assert all(command("replay", state["id"])["matches"] for state in (states[0], left))


@pytest.mark.parametrize("has_table", [False, True])
def test_a_blocked_item_is_skipped_and_never_counts_as_wrong(bank, api, command, has_table):
    add_form(bank, '[delivery]\nrelease = "automatic"')
    if has_table:
        command("equate", "nursing", "one", "--approve")
    state = api.start(**FORM).json()
    bank.items.filter(code__in=["F0001", "F0005"]).update(blocked_reason="Leaked")
    states = api.finish(api.answer(state, WRONG)[-1])
    assert "F0005" not in codes_in(states)
    result = Result.objects.get()
    assert (result.raw_score, result.passed) == (4, None if has_table else True)
    assert states[-1]["result"]["provisional"] == has_table
    assert command("replay", state["id"])["matches"]


def test_a_form_is_delivered_only_while_it_is_open(bank, api, command, tmp_path):
    add_form(bank, "opens = 2999-01-01T00:00:00Z")
    assert api.start(**FORM).status_code == 409
    (rules := tmp_path / "rules.toml").write_text("retake_same_form = false")
    command("open_form", "nursing", "one", "summer", "--rules", rules)
    api.sit(**FORM)
    assert "already sat this form" in api.start(**FORM).text
    state = api.start("c-2", **FORM).json()
    command("close_form", "nursing", "one")
    assert api.start("c-3", **FORM).status_code == 409
    assert api.finish(state)[-1]["result"]["passed"]
    rules.write_text('time_limit = { minutes = 5, unanswered = "unscored" }')
    with pytest.raises(CommandError, match="an unanswered item is wrong"):
        command("open_form", "nursing", "one", "summer", "--rules", rules)


def test_an_uncalibrated_form_gives_a_raw_score_and_one_with_an_essay_is_refused(bank, api, command):
    add_items(bank, ["Q"], **WORDING)
    add_items(bank, ["E"], item_type="constructed-response", stem="Discuss.", max_score=3)
    for code, items in {"one": "Q", "essay": "QE"}.items():
        freeze(OPERATOR, bank.forms.create(code=code), dict.fromkeys(items, "scored"))
    command("open_form", "nursing", "one", "field-test")
    assert (api.sit(**FORM)[-1]["result"]["passed"], Result.objects.get().raw_score) == (None, 1)
    with pytest.raises(CommandError, match="People must mark E"):
        command("open_form", "nursing", "essay", "writing")


def test_an_image_is_behind_a_signed_link_that_expires(bank, api, client, monkeypatch):
    def stored(colour):
        Image.new("RGB", (2, 2), colour).save(file := BytesIO(), "png")
        return store_image(bank, clean_image(file.getvalue()))

    shown, other = stored("red"), stored("blue")
    add_form(
        bank, wording=WORDING | {"stem": f"![A chart]({shown.reference})", "rationale": f"![Why]({other.reference})"}
    )
    states = api.answer(api.start(**FORM).json(), RIGHT)
    assert api.put(states[0]).json() == states[1]
    link = re.search('src="(.*?)"', states[1]["item"]["html"])[1]
    assert b"".join(client.get(link, headers={"Accept": "image/png"})) == shown.path.read_bytes()
    forged = [link.replace(shown.name, other.name), link.replace("/media/", "/media/1")]
    assert {client.get(each).status_code for each in forged} == {403}
    later = time.time() + LINK_SECONDS + 2
    monkeypatch.setattr("cat.delivery.media.time", lambda: later)
    assert "expired" in client.get(link).text
    assert b"".join(client.get(re.search('src="(.*?)"', api.read(states[0]).json()["item"]["stem"])[1])).startswith(
        b"\x89PNG"
    )
