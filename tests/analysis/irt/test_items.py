import numpy as np
import pytest

from analysis import irt
from itembank.errors import Refusal
from tests import reference

EVERY_MODEL = irt.Items(
    [
        irt.Item("r", "rasch", {"a": 1, "b": 0.3, "c": 0}),
        irt.Item("g", "3pl", {"a": 1.7, "b": -0.4, "c": 0.2}),
        irt.Item("p", "gpcm", {"a": 0.8, "b1": 0.5, "b2": -0.2, "b3": 1}),
        irt.Item("t", "grm", {"a": 1.3, "b1": -1, "b2": 0.1, "b3": 2}),
        irt.Item("n", "nominal", {"slope1": -1, "slope2": 1, "intercept1": 0.2, "intercept2": -0.2}),
    ]
)
THETA = np.linspace(-3, 3, 13)


@pytest.mark.parametrize("folder", ["naep", "assembly"])
def test_information_matches_catr(folder):
    information = reference.items(f"{folder}/parameters.csv").information([-2, -1, 0, 1, 2])
    expected = [reference.column(f"{folder}/expected-information.csv", f"theta_{t}") for t in range(-2, 3)]
    np.testing.assert_allclose(information, expected, atol=1e-6)


def test_derivatives_agree_with_differences():
    step = 1e-5
    p, first, second = EVERY_MODEL.terms(THETA)
    above, below = EVERY_MODEL.terms(THETA + step), EVERY_MODEL.terms(THETA - step)
    np.testing.assert_allclose(p.sum(axis=2), 1)
    np.testing.assert_allclose(p * first, (above[0] - below[0]) / (2 * step), atol=1e-8)
    np.testing.assert_allclose(second, (above[1] - below[1]) / (2 * step), atol=1e-8)


def test_rescaling_keeps_the_curves():
    moved = EVERY_MODEL.rescaled(1.3, -0.7)
    np.testing.assert_allclose(moved.probabilities(1.3 * THETA - 0.7), EVERY_MODEL.probabilities(THETA))


def test_records_round_trip():
    assert list(irt.Items.from_records(EVERY_MODEL.to_records())) == list(EVERY_MODEL)


def test_every_bad_cell_is_named():
    rows = [
        {"item": "A", "model": "2pl", "a": "x", "b": "1"},
        {"item": "B", "model": "3pl", "a": "1", "b": "0"},
    ]
    with pytest.raises(Refusal) as refusal:
        irt.Items.from_records(rows)
    assert [(p.row, p.column, p.value) for p in refusal.value.problems] == [(2, "a", "x"), (3, "c", "")]


def test_score_distribution_matches_table_10_3():
    items = reference.items("hambleton/parameters-10-2.csv")
    for row in reference.records("hambleton/expected-10-3.csv"):
        distribution = irt.score_distribution(items, float(row["theta"]))
        assert distribution[0, int(row["score"])] == pytest.approx(float(row["recomputed"]), abs=1e-5)


def test_score_distribution_has_the_characteristic_curve_as_its_mean():
    distribution = irt.score_distribution(EVERY_MODEL, THETA)
    means = distribution @ np.arange(distribution.shape[1])
    np.testing.assert_allclose(means, EVERY_MODEL.expected_scores(THETA).sum(axis=1))
