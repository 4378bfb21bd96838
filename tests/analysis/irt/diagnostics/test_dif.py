import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit

from analysis import irt
from benchmarks.planted import fixed_form
from benchmarks.simulated import draw_items, draw_scores
from itembank.errors import Refusal
from tests import reference
from tests.analysis.irt.diagnostics.examples import credential


def test_matches_r_and_classes_follow_ets():
    scores, scored, groups = credential()
    found = irt.mantel_haenszel(scores, groups, reference="usa", scored=scored)
    expected = {}
    for field in ("odds_ratio", "delta", "se_delta", "chi_square", "p_value"):
        expected[field] = reference.column("credential/expected-dif.csv", field.replace("odds_ratio", "alpha"))
        assert_allclose(getattr(found, field)[scored], expected[field], atol=1e-4)
    for size, error, p, given in zip(
        abs(expected["delta"]), expected["se_delta"], expected["p_value"], found.classes, strict=False
    ):
        assert given == ("A" if size < 1 or p >= 0.05 else "C" if size >= 1.5 and (size - 1) / error > 1.645 else "B")
    assert found.favours[:2] == ["usa", "other"]
    smaller = np.minimum(*((scores[among] >= 0).sum(axis=0) for among in (groups == "usa", groups != "usa")))
    assert (smaller < 200).sum() == 20
    assert [each == "too few" for each in found.classes] == (smaller < 200).tolist()


@pytest.mark.parametrize(("first", "second"), [("z", "a"), (1, 0), (0.0, 1.0), ("NA", "007"), (True, False)])
def test_any_labels_in_any_order_give_the_same_result_and_name_the_favoured_group(first, second):
    planted = fixed_form(np.random.default_rng(0), 1500, 12)
    expected = irt.mantel_haenszel(planted.scores, planted.groups, reference="reference")
    order = np.argsort(planted.groups)
    labels = [first if group == "reference" else second for group in planted.groups[order]]
    found = irt.mantel_haenszel(planted.scores[order], labels, reference=first)
    reverse = irt.mantel_haenszel(planted.scores[order], labels, reference=second)
    assert_allclose(found.delta, expected.delta)
    assert_allclose(reverse.delta, -expected.delta)
    assert found.favours == reverse.favours
    assert found.favours[0] == found.reference == str(first).removesuffix(".0")


def test_unlabelled_candidates_and_other_groups_are_left_out():
    planted = fixed_form(np.random.default_rng(0), 900, 12)
    labels = [None, np.nan, "", "third"] * 25 + planted.groups[100:].tolist()
    found = irt.mantel_haenszel(planted.scores, labels, reference="reference", focal="focal")
    assert_allclose(found.delta, irt.mantel_haenszel(planted.scores[100:], labels[100:], reference="reference").delta)
    with pytest.raises(Refusal, match="focal, reference, third"):
        irt.mantel_haenszel(planted.scores, labels, reference="Reference")


def test_the_standardised_mean_difference_follows_its_definition():
    scores = reference.scores("mixed/responses.csv")[1]
    focal = np.array([row["country"] != "AUS" for row in reference.records("mixed/candidates.csv")])
    item, totals = scores.max(axis=0).argmax(), scores.sum(axis=1)
    shared = set(totals[focal]) & set(totals[~focal])
    gaps = [
        scores[i, item] - scores[~focal & (totals == totals[i]), item].mean()
        for i in np.flatnonzero(focal)
        if totals[i] in shared
    ]
    found = irt.mantel_haenszel(scores, focal, reference=False)
    assert found.smd[item] == pytest.approx(np.mean(gaps))
    assert np.isnan(found.delta[item])


def test_purification_matches_on_the_clean_items_and_the_one_studied():
    planted = fixed_form(np.random.default_rng(3), 8000, 25, faults=4)
    plain, pure = (
        irt.mantel_haenszel(planted.scores, planted.groups, reference="reference", purify=p) for p in (False, True)
    )
    assert np.flatnonzero(pure.flagged).tolist() == [0, 1, 2, 3]
    assert abs(pure.delta[8:].mean()) < 0.1 < plain.delta[8:].mean()
    alone = irt.mantel_haenszel(planted.scores[:, 3:], planted.groups, reference="reference")
    assert_allclose(pure.delta[3:4], alone.delta[:1])


@pytest.mark.parametrize("design", ["booklets", "scattered"])
def test_incomplete_designs(design):
    rng = np.random.default_rng(0)
    planted = fixed_form(rng, 6000, 60, booklets=3 if design == "booklets" else 1)
    if design == "scattered":
        planted.scores[rng.random(planted.scores.shape) < 0.3] = -1
    assert np.flatnonzero(
        irt.mantel_haenszel(planted.scores, planted.groups, reference="reference").flagged
    ).tolist() == [0, 1]


def test_a_group_that_never_gets_an_item_right_is_class_c():
    planted = fixed_form(np.random.default_rng(0), 1000, 20, faults=0)
    planted.scores[planted.groups == "focal", 0] = 0
    found = irt.mantel_haenszel(planted.scores, planted.groups, reference="reference")
    assert (found.delta[0], found.classes[0], found.favours[0]) == (-np.inf, "C", "reference")


@pytest.mark.parametrize("model", ["2pl", "gpcm"])
def test_logistic_regression_agrees_with_a_general_optimiser(model):
    planted = fixed_form(np.random.default_rng(0), 400, 10, model)
    y, focal, totals = planted.scores[:, 0], planted.groups == "focal", planted.scores.sum(axis=1)
    ability, cuts = (totals - totals.mean()) / totals.std(), y.max()

    def deviance(*predictors):
        def loss(x):
            at_least = expit((np.column_stack(predictors) @ x[cuts:])[:, None] + x[:cuts])
            p = -np.diff(at_least, prepend=1, append=0)[np.arange(len(y)), y]
            return -2 * np.log(np.maximum(p, 1e-12)).sum()

        return minimize(loss, np.r_[np.linspace(1, -1, cuts), np.zeros(len(predictors))]).fun

    nested = [deviance(ability), deviance(ability, focal), deviance(ability, focal, ability * focal)]
    found = irt.logistic_dif(planted.scores, planted.groups, reference="reference")
    assert_allclose([found.uniform_chi_square[0], found.nonuniform_chi_square[0]], -np.diff(nested), atol=1e-3)


def test_crossing_curves_are_found_by_regression_only():
    rng = np.random.default_rng(0)
    theta, focal = rng.normal(size=3000), np.arange(3000) % 2
    scores = draw_scores(rng, draw_items(rng, 30, "2pl"), theta)
    scores[:, 0] = rng.random(3000) < expit(np.where(focal, 0.4, 2.2) * theta)
    findings = irt.analyse_items(scores, groups=focal, reference=0).findings
    assert [(each.item, each.kind) for each in findings if "dif" in each.kind] == [("1", "nonuniform-dif")]


def test_the_posterior_method_does_not_mistake_a_weaker_group_for_dif():
    rng = np.random.default_rng(0)
    items, focal = draw_items(rng, 12, "2pl"), np.arange(20_000) % 2
    scores = draw_scores(rng, items, rng.normal(-1.0 * focal))
    found = irt.posterior_dif(scores, items, focal, reference=0)
    assert np.abs(found.statistics.delta).max() < 0.3
    scores[focal == 1, 0] *= rng.random(10_000) < 0.5
    assert irt.posterior_dif(scores, items, focal, reference=0).statistics.classes[0] in "BC"
