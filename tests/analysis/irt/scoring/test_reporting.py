"""Score tables, scales, subscores and precision."""

import numpy as np
import pytest

from analysis import irt
from itembank.errors import Refusal
from tests.analysis.irt.scoring.examples import make_items, respond

RASCH = make_items(["rasch"] * 30 + ["pcm"] * 4)
MIXED = make_items(["3pl", "2pl", "gpcm", "grm"] * 10)


@pytest.mark.parametrize(("table_method", "method"), [("true-score", "ml"), ("eap", "eap")])
def test_under_rasch_models_the_raw_score_says_all_that_the_pattern_does(table_method, method):
    scores = respond(RASCH, np.linspace(-2, 2, 60))
    table, found = irt.summed_score_table(RASCH, table_method), irt.estimate_abilities(scores, RASCH, method)
    np.testing.assert_allclose(table.theta[scores.sum(axis=1)], found.theta, atol=1e-5)
    np.testing.assert_allclose(table.se[scores.sum(axis=1)], found.se, atol=1e-5)


def test_a_table_is_finite_and_never_falls_even_below_chance():
    table = irt.summed_score_table(MIXED)
    assert np.isfinite([table.theta, table.se]).all()
    assert (np.diff(table.theta) >= 0).all()
    expected = irt.expected_score(MIXED, table.theta[[0, 40, 80]])
    assert expected == pytest.approx([np.nansum(MIXED.c) + 0.3, 40, 79.7])


def test_a_scale_rounds_half_up_and_holds_scores_in_range():
    scale = irt.ReportedScale(slope=10, intercept=50, step=0.5, floor=20, ceiling=80)
    np.testing.assert_array_equal(scale.report([-9, 0.024, 0.025, np.inf, np.nan]), [20, 50, 50.5, 80, np.nan])


@pytest.mark.parametrize("step", [0.1, 1, 5, 10])
@pytest.mark.parametrize("seed", range(5))
def test_the_reported_score_always_agrees_with_the_level(step, seed):
    rng = np.random.default_rng(seed)
    cuts = (rng.uniform(-0.3, 0.3, 3) + np.array([-1, 0, 1])).tolist()
    scale = irt.ReportedScale(slope=50, intercept=200, step=step, floor=103, ceiling=237)
    theta = np.sort([*rng.normal(size=2000), *cuts, *(np.array(cuts) - 1e-6)])
    shown = scale.report(theta, cuts)
    assert (np.diff(shown) >= 0).all()
    assert (irt.performance_levels(shown, scale.cut_scores(cuts)) == irt.performance_levels(theta, cuts)).all()


def test_a_scale_that_cannot_show_a_fail_is_refused():
    with pytest.raises(Refusal, match="above the scale's floor"):
        irt.ReportedScale(floor=50).report([0.0], [-0.5])


def test_reliability_and_classification_match_simulated_retests():
    theta = np.random.default_rng(0).normal(size=20_000)
    first, second = respond(MIXED, theta, 1), respond(MIXED, theta, 2)
    estimates, retest = irt.estimate_abilities(first, MIXED), irt.estimate_abilities(second, MIXED)
    reliability = np.corrcoef(theta, estimates.theta)[0, 1] ** 2
    assert irt.marginal_reliability(MIXED) == pytest.approx(reliability, abs=0.005)
    assert irt.empirical_reliability(estimates, shrunken=True) == pytest.approx(reliability, abs=0.005)
    assert irt.conditional_errors(MIXED, [0.0])[0] == pytest.approx(np.median(estimates.se[abs(theta) < 0.1]), 0.05)

    cuts, raw_cuts = [-0.5, 0.8], [32, 56]
    truth = irt.performance_levels(theta, cuts)
    by_raw = [irt.performance_levels(scores.sum(axis=1), raw_cuts) for scores in (first, second)]
    by_theta = [irt.performance_levels(found.theta, cuts) for found in (estimates, retest)]
    for found, (levels, again) in [
        (irt.classify_raw_scores(MIXED, raw_cuts, cuts), by_raw),
        (irt.classify_estimates(estimates, cuts), by_theta),
    ]:
        assert found.accuracy == pytest.approx(np.mean(levels == truth), abs=0.01)
        assert found.consistency == pytest.approx(np.mean(levels == again), abs=0.01)
        assert found.placed_too_high == pytest.approx(np.mean(levels > truth), abs=0.01)


def test_subscores_use_only_their_own_items():
    scores = respond(MIXED, [-1.0, 1.0])
    scores[1, 20:] = -1
    found = irt.subscores(scores, MIXED, ["first"] * 20 + ["second"] * 19 + [""])
    assert list(found) == ["first", "second"]
    assert found["first"].raw.tolist() == scores[:, :20].sum(axis=1).tolist()
    assert found["second"].possible.tolist() == [37, 0]
    alone = irt.estimate_abilities(scores[:, 20:39], MIXED.select(range(20, 39)), "wle")
    np.testing.assert_array_equal(found["second"].abilities.theta, alone.theta)
