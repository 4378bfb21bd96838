from random import Random

from itembank.review.differences import compare, differences
from tests.itembank.review.samples import wording


def marked(old, new):
    forms = {"same": "{}", "removed": "[-{}]", "added": "[+{}]"}
    return "".join(forms[kind].format(text) for kind, text in compare(old, new))


def test_changes_are_whole_words_numbers_and_phrases():
    assert marked("Give 2.5 mg now.", "Give 25 mg now.") == "Give [-2.5][+25] mg now."
    assert marked("It is very cold today", "It is rather warm today") == "It is [-very cold][+rather warm] today"
    assert marked("Which is true?", "Which is not true?") == "Which is[+ not] true?"
    assert marked("今天很冷", "今天很热") == "今天很[-冷][+热]"


def test_the_pieces_always_spell_both_texts():
    random = Random(0)
    for _ in range(300):
        old, new = ("".join(random.choices(["a", "bb", "1.5", " ", "\n", "é", "<", "字"], k=12)) for _ in "on")
        pieces = compare(old, new)
        assert "".join(text for kind, text in pieces if kind != "added") == old
        assert "".join(text for kind, text in pieces if kind != "removed") == new


def test_only_the_parts_that_differ_are_listed():
    new = wording(key={"correct": ["A"]}, references="A textbook")
    new.options = [*new.options, {"id": "C", "text": "The spleen"}]
    assert [label for label, _ in differences(wording(), new)] == ["Option C", "Key", "References"]
