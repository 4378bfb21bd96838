from random import Random

import pytest
from django.test import Client
from django.urls import reverse

from cat.demo.questions import write_each_type
from itembank.actors import OPERATOR
from itembank.errors import Forbidden, Refusal
from itembank.item_types import ITEM_TYPES
from itembank.models import Item, Revision, Role
from itembank.models.items import WORDING
from itembank.rendering.markdown import media_names
from itembank.review.submitting import submit
from itembank.writing.actions import clone_item, discard_draft
from itembank.writing.answers import answer_of, apply_answer
from itembank.writing.changes import changes_of_substance, draft_faults
from itembank.writing.editing import save_changes, sheet_of
from tests.factories import add_items, add_parameters, binary_items
from tests.itembank.writing.drafts import STEM, choices, draft, edit


@pytest.fixture
def writer(bank, member):
    return member(bank, Role.WRITER)


@pytest.fixture
def developer(bank, member):
    return member(bank, Role.TEST_DEVELOPER)


@pytest.fixture
def calibrated(bank):
    items, wording = binary_items([0.5]), choices(max_score=1)
    (item,) = add_items(bank, items.codes, **{name: getattr(wording, name) for name in WORDING}).values()
    add_parameters(bank, items)
    return item


def test_only_changes_to_the_same_field_clash(bank, writer, developer):
    item = draft(writer, bank)
    opened = sheet_of(writer, item)
    assert save_changes(writer, item, {"stem": "Mine?", "references": "Same"}, opened) == []
    assert save_changes(developer, item, {"stem": "Theirs?", "rationale": "Why", "references": "Same"}, opened) == [
        "stem"
    ]
    assert (item.latest.stem, item.latest.rationale) == ("Mine?", "Why")
    edit(developer, item, stem="Theirs?")
    kept = item.revisions.order_by("number").values_list("author", "stem", "submitted")
    assert list(kept) == [(writer.user.pk, "Mine?", True), (developer.user.pk, "Theirs?", False)]


def test_rewording_a_row_keeps_every_id_and_the_scoring(bank):
    revisions = [item.latest for item in write_each_type(OPERATOR, bank, Random(1))]
    imported = {"ordering": ("CAB", "B|C|A (B|A|C=1, max=2)"), "matching": ("12CAB", "1-B|2-B (1-A=-1, 1-B=2, 2-B=1)")}
    for name, (ids, key) in imported.items():
        revisions.append(Revision(item_type=name, stem="?", options=[{"id": each, "text": each} for each in ids]))
        revisions[-1].key = ITEM_TYPES[name].read_key(revisions[-1], key)
        ITEM_TYPES[name].settle(revisions[-1])
    for old in revisions:
        answer, new = answer_of(old), Revision(stem=old.stem)
        apply_answer(answer, new, old)
        ITEM_TYPES[new.item_type].settle(new)
        for name in ("item_type", "options", "key", "unit", "rubric", "max_score"):
            assert getattr(new, name) == getattr(old, name)
        if old.options:
            answer.rows[0].text += " again"
            apply_answer(answer, new, old)
            ITEM_TYPES[new.item_type].settle(new)
            assert changes_of_substance(old, new) == []
            answer.rows.reverse()
            apply_answer(answer, new, old)
            ITEM_TYPES[new.item_type].settle(new)
            assert changes_of_substance(old, new)


@pytest.mark.parametrize(
    ("change", "rekeyed", "generation"), [("editorial", 0, 1), ("substance", 0, 2), ("editorial", 1, 2)]
)
def test_only_an_editorial_change_stays_in_its_generation(calibrated, developer, change, rekeyed, generation):
    answer = sheet_of(developer, calibrated)["answer"]
    assert draft_faults(edit(developer, calibrated, stem="Which ion?")) == [
        "Say whether the change is editorial or of substance."
    ]
    for place, row in enumerate(answer["rows"]):
        row["right"] = place == rekeyed
    edit(developer, calibrated, change=change, answer=answer)
    submit(developer, [calibrated])
    calibrated.refresh_from_db()
    assert (calibrated.live.stem, calibrated.latest.generation) == (STEM, generation)
    with pytest.raises(Refusal, match="with its reviewers"):
        edit(developer, calibrated, stem="Again?")


def test_a_shared_passage_changes_only_in_the_editors_own_drafts(bank, writer, developer):
    first, second, submitted, others = (draft(actor, bank) for actor in (writer, writer, writer, developer))
    edit(writer, first, stimulus_text="A client is faint.")
    for actor, item in ((writer, second), (writer, submitted), (developer, others)):
        edit(actor, item, stimulus=first.stimulus.code, stimulus_text="A client is faint.")
    submit(writer, [submitted])
    edit(writer, first, stimulus_text="A client is dizzy.")
    edit(developer, others, stimulus_text="A client is pale.")
    texts = bank.items.order_by("pk").values_list("latest__stimulus_text", flat=True)
    assert [text.split()[-1] for text in texts] == ["dizzy.", "dizzy.", "faint.", "pale."]
    assert bank.stimuli.get().text == "A client is dizzy."
    edit(developer, first, stimulus_text="A slip")
    discard_draft(developer, first)
    assert bank.stimuli.get().text == "A client is dizzy."


def test_a_writer_reaches_nothing_beyond_their_own_items(bank, writer, developer):
    own, secret = draft(writer, bank), write_each_type(developer, bank, Random(0))
    edit(developer, own, enemies=[secret[1].code])
    assert sheet_of(writer, own)["enemies"] == []
    edit(writer, own, enemies=[draft(writer, bank).code])
    assert own.enemies.count() == 2
    for changes in ({"enemies": [secret[0].code]}, {"stimulus": secret[0].stimulus.code}):
        with pytest.raises(Refusal, match="There is no"):
            edit(writer, own, **changes)
    for action in (clone_item, discard_draft):
        with pytest.raises(Forbidden):
            action(writer, secret[0])

    (name,) = media_names(secret[3].latest.texts)
    for actor, statuses, sees in ((writer, [404, 404], False), (developer, [200, 404], True)):
        client = Client()
        client.force_login(actor.user)
        replies = [client.head(reverse("admin:item_image", args=[item.pk, name])) for item in (secret[3], own)]
        assert [reply.status_code for reply in replies] == statuses
        for route in ("find_items", "find_passages"):
            assert (
                bool(client.get(reverse(f"admin:{route}", args=[bank.code]), {"q": "suspension"}).json()["found"])
                == sees
            )


def test_a_writer_cannot_recode_an_approved_item(bank, writer):
    item = draft(writer, bank)
    bank.items.update(live=item.latest)
    with pytest.raises(Forbidden, match="test developer"):
        edit(writer, item, attributes={"setting": "ward"})


def test_variants_are_enemies_and_start_with_no_parameters(calibrated, developer):
    first = clone_item(developer, calibrated)
    second = clone_item(developer, first)
    assert (second.code, second.variant_of, second.status) == (f"{calibrated}-v3", calibrated, "draft")
    assert set(second.enemies.all()) == {calibrated, first}
    assert (second.latest.options, second.latest.parameter_versions.count()) == (calibrated.live.options, 0)


def test_discarding_restores_what_was_there(bank, calibrated, developer):
    edit(developer, calibrated, stem="Oops")
    assert discard_draft(developer, calibrated)
    assert Item.objects.get().latest == calibrated.live
    with pytest.raises(Refusal, match="no draft"):
        discard_draft(developer, calibrated)
    assert not discard_draft(developer, clone_item(developer, calibrated))
    assert bank.items.count() == 1


def test_bad_requests_are_refused_and_store_nothing(bank, writer, client):
    taken = draft(writer, bank)
    client.force_login(writer.user)
    rows = {"answer": {"rows": [{}] * 27}}
    changes = [
        {"stem": "a\0"},
        {"stem": "a" * 50_001},
        {"content": 2**70},
        {"content": 99},
        {"status": "approved"},
        rows,
    ]
    changes += [{"answer": {"type": "essay"}}, {"code": taken.code}, {"code": "a\nb"}, {"other_codes": [99]}, []]
    for body in ["", "[]", "[" * 100_000, *({"changes": each} for each in changes)]:
        reply = client.post(reverse("admin:new_item", args=[bank.code]), body, content_type="application/json")
        assert reply.json()["refusal"]
    assert bank.items.count() == 1


def test_any_half_written_answer_saves_and_reopens(bank, writer, client):
    item, rng = draft(writer, bank), Random(0)
    client.force_login(writer.user)

    def row():
        text, match = rng.choices(["", " ", "a", "b", "1,000", "2"], k=2)
        return {"text": text, "match": match, "right": rng.random() < 0.4, "points": rng.choice([None, -1, 0, 2])}

    base = sheet_of(writer, item)
    for name in [*ITEM_TYPES] * 3:
        answer = {"type": name, "rows": [row() for _ in range(rng.randrange(5))], "partial": rng.random() < 0.5}
        body = {"changes": {"answer": answer}, "base": base}
        state = client.post(reverse("admin:save_item", args=[item.pk]), body, content_type="application/json").json()
        base = state["sheet"]
        assert (state["clashes"], base["answer"]["type"]) == ([], name)
        assert len(base["answer"]["rows"]) == len(answer["rows"]) or name in ("true-false", "matching")
