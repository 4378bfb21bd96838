import numpy as np
import pytest

from analysis.loading.responses import load_responses
from itembank.actions.scoring_rules import correct_key
from itembank.actors import OPERATOR
from itembank.errors import Refusal
from itembank.models import Remedy
from tests import factories

CHOICE = {
    "item_type": "single-choice",
    "options": [{"id": letter, "text": ""} for letter in "CAB"],
    "key": {"correct": ["A"]},
    "max_score": 1,
}


@pytest.fixture
def administration(bank):
    factories.add_items(bank, ["Q1", "Q2"], **CHOICE)
    answers = [["A", "B", 2], ["B", "", 0], ["C", None, None], [-1, "A", 1]]
    return factories.add_administration(bank, "spring", ["Q1", "Q2", "ESSAY"], answers, pretest={"Q2"})


def test_the_three_ways_of_not_answering_stay_apart(administration):
    responses = load_responses([administration])
    assert responses.presented.matrix().tolist() == [[1, 0, 2], [0, 0, 0], [0, 0, 0], [-1, 1, 1]]
    assert responses.scores.matrix().tolist() == [[1, 0, 2], [0, 0, 0], [0, -1, -1], [-1, 1, 1]]
    assert (responses.omitted.sum(), responses.not_reached.sum()) == (1, 2)
    assert set(responses.presented.items[responses.pretest]) == {1}
    assert [column.max_score for column in responses.columns] == [1, 1, 2]


@pytest.mark.parametrize(
    ("remedy", "keys", "expected"),
    [
        (Remedy.REKEY, ["b"], [0, 1, 0, -1]),
        (Remedy.SEVERAL_KEYS, ["A", "C"], [1, 0, 1, -1]),
        (Remedy.CREDIT_ALL, [], [1, 1, 1, -1]),
        (Remedy.DROP, [], [-1, -1, -1, -1]),
    ],
)
def test_a_scoring_rule_rescores_the_raw_answers(bank, administration, remedy, keys, expected):
    before = load_responses([administration]).input_hash
    correct_key(OPERATOR, bank.items.get(code="Q1").live, remedy, keys=keys, reason="Panel's ruling")
    responses = load_responses([administration])
    assert responses.scores.matrix()[:, 0].tolist() == expected
    assert responses.input_hash != before


def test_any_sparse_matrix_comes_back_as_it_went_in(bank):
    rng = np.random.default_rng(3)
    for trial in range(5):
        matrix = np.where(rng.random((30, 12)) < 0.4, -1, rng.integers(0, 4, (30, 12)))
        matrix[trial] = -1
        administration = factories.add_administration(bank, f"a{trial}", [f"I{n}" for n in range(12)], matrix)
        np.testing.assert_array_equal(load_responses([administration]).scores.matrix(), matrix)


def test_revisions_that_differ_in_substance_are_never_pooled(bank, administration):
    item = bank.items.get(code="Q1")
    item.live = item.revisions.create(number=2, generation=2, **CHOICE)
    item.save()
    later = factories.add_administration(bank, "autumn", ["Q1"], [["A"]])
    with pytest.raises(Refusal, match="Q1"):
        load_responses([administration, later])
