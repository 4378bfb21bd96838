import pytest

from itembank.actions.bulk import update_rows
from itembank.errors import Refusal
from itembank.finding.text import search, sharing_words
from itembank.models import Item, Revision
from tests.factories import add_items


@pytest.fixture
def items(bank):
    options = [{"id": "A", "text": "Give 5 mg/kg of insulin"}, {"id": "B", "text": "Wait <quietly>"}]
    add_items(bank, ["PH-001"], stem="The nurse checks the patient’s potassium level", options=options)  # noqa: RUF001
    add_items(bank, ["PH-002"], stem="Which is NOT a sign of Ménière disease?", rationale="Level of hearing")
    add_items(bank, ["S-1"], stem="Nurses level the bed", submitted=False)
    return bank.items.all()


def found(items, typed):
    return sorted(search(items, typed).values_list("code", flat=True))


def test_words_phrases_beginnings_exclusions_and_codes(items):
    expected = {
        "NURSES": ["PH-001", "S-1"],
        "checking potassium": ["PH-001"],
        "potas": [],
        "potas*": ["PH-001"],
        '"potassium level"': ["PH-001"],
        '"level potassium"': [],
        "level -nurse": ["PH-002"],
        "-nurse -hearing": [],
        "not": ["PH-002"],
        "meniere": ["PH-002"],
        "ménière": ["PH-002"],
        "mg/kg patient quietly": ["PH-001"],
        "text": [],
        "ph-00": ["PH-001", "PH-002"],
        "' OR (: & ! \\ %": [],
        '*"': [],
    }
    assert {typed: found(items, typed) for typed in expected} == expected
    with pytest.raises(Refusal, match="limited to 300"):
        search(items, "a " * 200)


def test_the_index_follows_drafts_and_new_revisions(items):
    Revision.objects.filter(item__code="S-1").update(stem="Raise the rails")
    item = items.get(code="PH-001")
    item.latest = Revision.objects.create(item=item, number=2, stem="Sodium", stimulus_text="A toddler")
    update_rows(Item, [item], ["latest"])
    assert [found(items, word) for word in ("nurse", "rails", "sodium toddler")] == [[], ["S-1"], ["PH-001"]]


def test_items_that_share_words_come_best_first_and_only_from_those_given(items):
    ids, text = dict(items.values_list("code", "pk")), "A nurse reads a potassium level and gives insulin"
    assert sharing_words(items, text) == [ids["PH-001"], ids["S-1"]]
    assert sharing_words(items.exclude(code="PH-001"), text) == [ids["S-1"]]
    assert sharing_words(items, "a b") == sharing_words(items.none(), text) == []
