from itertools import permutations

import pytest

from itembank.errors import Refusal
from itembank.item_types import ITEM_TYPES
from itembank.models import Revision

GAPS = [{"id": letter, "text": letter, "gap": gap} for letter, gap in zip("ABCD", "1122", strict=True)]


def written(name, key, ids="ABCD", stem="Which? [[1]]"):
    options = [{"id": each, "text": f"text {each}"} for each in ids]
    if name == "inline-choice":
        options, stem = GAPS, "[[1]] and [[2]]"
    revision = Revision(item_type=name, stem=stem, options=options)
    revision.key = ITEM_TYPES[name].read_key(revision, key)
    return ITEM_TYPES[name], revision


@pytest.mark.parametrize(
    ("name", "ids", "key", "scores"),
    [
        ("single-choice", "ABCD", "B", {"b": 1, "A": 0, "A,B": 0}),
        ("single-choice", "ABCD", "B (B=2, C=1)", {"B": 2, "C": 1, "A": 0, "B|C": 0}),
        ("multiple-response", "ABCD", "A|C (max=3)", {"c a": 3, "A": 0, "A|B|C": 0}),
        ("multiple-response", "ABCD", "A|C (A=1, B=-1, C=1, D=-2)", {"A|C": 2, "A|B|C": 1, "A|D": 0}),
        ("multiple-response", "ABCD", "A|C (A=1, C=1, limit=2)", {"A|C": 2, "A|B": 1, "A|B|C": 0}),
        ("true-false", "AB", "B", {"false": 1, "F": 1, "True": 0}),
        ("inline-choice", "", "A|D (A=1, D=1)", {"D|A": 2, "A|C": 1, "D": 1, "B|C": 0}),
        ("ordering", "ABC", "C|A|B (C|B|A=1, max=2)", {"c,a,b": 2, "C|B|A": 1, "A|C|B": 0}),
        ("ordering", "ABC", "C|A|B (A=1, B=1, C=1)", {"C|A|B": 3, "A|C|B": 1, "C": 1, "A|B|C": 0}),
        ("matching", "12ABC", "1-B|2-A", {"2-a 1-b": 1, "1-B": 0}),
        ("matching", "12ABC", "1-B|2-B (1-B=2, 2-B=1)", {"1-B|2-B": 3, "1-B|2-A": 2}),
        ("numeric", "", "0.3 ± 0.1", {"0.4": 1, ".2": 1, "0,25": 1, "4e-1": 1, "0.40000000000000001": 0}),
        ("numeric", "", "1822 (2)|1822 ± 2", {"1 822": 2, "1,822.0": 2, "1824": 1, "-1822": 0}),
        ("short-text", "", "York (2, exact case)|york", {" York ": 2, "YORK": 1, "Yorks": 0}),
        ("short-text", "", r"a\|b|f (2) (1)|it's é", {"A|B": 1, "f  (2)": 1, "it\u2019s e\u0301": 1, "a": 0}),
    ],
)
def test_responses_score_as_their_key_says(name, ids, key, scores):
    kind, revision = written(name, key, ids)
    assert {text: kind.score(revision.key, kind.read_response(revision, text)) for text in scores} == scores
    assert (kind.write_key(revision.key), kind.max_score(revision)) == (key, max(scores.values()))
    assert kind.faults(revision) == []


@pytest.mark.parametrize(
    ("name", "key", "accepted", "refused"),
    [
        ("single-choice", "A", [(["b"], "B"), ("B", "B"), ([], "")], [["A", "B"], ["E"], ["A|B"], [1], {}, 0]),
        ("true-false", "true", [(False, "B"), (["A"], "A")], [["C"]]),
        ("inline-choice", "A|C", [(["D", "A"], "A|D")], [["A", "B"]]),
        ("ordering", "B|A|D|C", [(["D", "C", "B", "A"], "D|C|B|A")], [["A", "A"]]),
        ("numeric", "1..3", [(2.50, "2.5"), (["-0"], "0"), (0, "0")], ["1,000", "NaN", "1e999", True, [1, 2], "2 mL"]),
        ("short-text", "a", [(["a  b"], "a b"), (" ", ""), (None, "")], ["a" * 201, "a\0", "\ud800", {"a": 1}]),
    ],
)
def test_json_is_made_canonical_or_refused(name, key, accepted, refused):
    kind, revision = written(name, key)
    assert [(value, kind.read_json(revision, value)) for value, _ in accepted] == accepted
    for value in refused:
        with pytest.raises(Refusal):
            kind.read_json(revision, value)


@pytest.mark.parametrize(
    ("name", "key", "reason"),
    [
        ("single-choice", "A|B", "one option"),
        ("single-choice", "A (A=1, B=2)", "more than the right one"),
        ("multiple-response", "A (A=0.5)", "whole numbers"),
        ("multiple-response", "A|B (A=1, B=1, max=3)", "must earn the highest"),
        ("inline-choice", "A", "each gap"),
        ("ordering", "A|C", "every step"),
        ("numeric", "3..1", "negative tolerance"),
    ],
)
def test_impossible_keys_are_refused(name, key, reason):
    with pytest.raises(Refusal, match=reason):
        written(name, key)


def test_no_order_gives_the_key_away():
    for texts in permutations(["wash", "rinse", "dry"]):
        kind, revision = written("ordering", "A|B|C (A|C|B=1, max=2)", "ABC")
        revision.options = [{"id": letter, "text": text} for letter, text in zip("ABC", texts, strict=True)]
        assert kind.faults(revision)
        kind.settle(revision)
        letters = {option["text"]: option["id"] for option in revision.options}
        assert tuple(letters) != texts
        assert kind.faults(revision) == []
        assert [
            kind.score(revision.key, "|".join(letters[texts[at]] for at in order)) for order in ([0, 1, 2], [0, 2, 1])
        ] == [2, 1]

    kind, revision = written("matching", "1-A|2-B", "12AB")
    revision.options[2]["text"] = "zinc"
    kind.settle(revision)
    assert (revision.options[3], revision.key) == ({"id": "B", "text": "zinc"}, {"correct": ["1-B", "2-A"]})
