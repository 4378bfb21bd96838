import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from analysis import irt
from benchmarks.planted import fixed_form
from itembank.errors import Refusal
from tests import reference
from tests.analysis.irt.diagnostics.examples import choices, credential

FIELDS = ("p", "point_biserial", "corrected_point_biserial", "alpha_if_deleted")


@pytest.mark.parametrize("folder", ["sat12", "credential"])
def test_matches_mirt(folder):
    scores, scored = (reference.scores("sat12/responses.csv")[1], None) if folder == "sat12" else credential()[:2]
    found, expected = irt.classical_statistics(scores, scored=scored), reference.expected(folder)["classical"]
    for field in FIELDS:
        column = reference.column(f"{folder}/expected-classical.csv", field)
        assert_allclose(getattr(found, field)[: len(column)], column, atol=1e-5)
    (booklet,) = found.booklets
    assert_allclose(
        [found.alpha, booklet.mean, booklet.sd], [expected["alpha"], expected["mean_total"], expected["sd_total"]]
    )
    assert found.sem == pytest.approx(expected["sd_total"] * (1 - expected["alpha"]) ** 0.5)


def test_a_pretest_item_is_correlated_with_the_scored_total():
    scores, scored, _ = credential()
    found, took = irt.classical_statistics(scores, scored=scored), scores[:, -1] >= 0
    expected = np.corrcoef(scores[took, -1], scores[took][:, scored].sum(axis=1))[0, 1]
    assert_allclose([found.point_biserial[-1], found.corrected_point_biserial[-1]], expected)


@pytest.mark.parametrize("cuts", [[0.8], [-1, 0, 0.5]])
def test_the_biserial_recovers_the_correlation_behind_a_cut(cuts):
    rng = np.random.default_rng(0)
    theta = rng.normal(size=40_000)
    scores = np.digitize(0.6 * theta + 0.8 * rng.normal(size=len(theta)), cuts)[:, None]
    found = irt.classical_statistics(scores, theta=theta)
    assert found.biserial[0] == pytest.approx(0.6, abs=0.015)
    assert found.p[0] == pytest.approx(norm.sf(cuts).mean(), abs=0.01)
    assert np.isnan(found.alpha)


def test_booklets_of_unequal_length_do_not_distort_correlations():
    scores = fixed_form(np.random.default_rng(1), 4000, 60, faults=0).scores
    whole = irt.classical_statistics(scores)
    scores[:2000, 30:] = -1
    parts = irt.classical_statistics(scores)
    assert_allclose(parts.corrected_point_biserial[:30], whole.corrected_point_biserial[:30], atol=0.04)
    assert {each.items: each.alpha for each in parts.booklets}[30] == irt.classical_statistics(scores[:2000, :30]).alpha


def test_the_order_of_presentation_does_not_matter():
    scores = irt.Scores.of(reference.scores("science/responses.csv")[1])
    order = np.lexsort((np.random.default_rng(0).random(len(scores.items)), scores.candidates()))
    shuffled = irt.Scores(scores.starts, scores.items[order], scores.values[order], scores.item_count)
    for field in FIELDS:
        assert_allclose(*(getattr(irt.classical_statistics(each), field) for each in (scores, shuffled)))


def test_options_match_mirt_and_only_s32_is_miskeyed():
    codes, scores = reference.scores("sat12/responses.csv")
    found = irt.option_statistics(scores, choices("sat12/responses.csv"))
    for row in reference.records("sat12/expected-options.csv"):
        cell = codes.index(row["item"]), "-ABCDE".index(row["option"])
        assert found.counts[cell] == int(row["n"])
        if int(row["n"]):
            expected = [float(row[name]) for name in ("proportion", "mean_total", "corrected_point_biserial")]
            assert_allclose(
                [found.proportion[cell], found.mean_ability[cell], found.correlation[cell]], expected, atol=1e-5
            )
    assert np.flatnonzero(found.behaves_like_key).tolist() == [31]
    assert found.rival[31] == 3
    assert_allclose(found.by_group.sum(axis=1), 1)


def test_a_key_that_nobody_chose_is_named():
    planted = fixed_form(np.random.default_rng(0), 300, 20, faults=0)
    planted.scores[:, 4] = 0
    found = irt.option_statistics(planted.scores, planted.choices)
    assert (found.behaves_like_key[4], found.rival[4]) == (True, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"scored": [True]}, "one entry for each item"),
        ({"theta": [0]}, "each candidate"),
        ({"maxima": [1, 1]}, "above"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(Refusal, match=cause):
        irt.classical_statistics([[0, 2], [1, 0]], **arguments)
