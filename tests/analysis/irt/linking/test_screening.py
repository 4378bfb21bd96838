import numpy as np
import pytest

from analysis import irt
from benchmarks.linking import simulate_chain
from itembank.thresholds import Thresholds
from tests.analysis.irt.linking.forms import binary_items, mixed_items, moved, rasch_items, resampled


def test_relinking_clears_the_anchors_that_the_worst_one_displaced():
    base = rasch_items(np.linspace(-2, 2, 8))
    screening = irt.screen_anchors(moved(base, {"I1": -0.5, "I5": -3}).rescaled(1, 0.2), base)
    assert screening.flagged == ("I5", "I1")
    assert screening.dropping.intercept == pytest.approx(-0.2)
    assert screening.keeping.intercept == pytest.approx(-0.2 + 3.5 / 8)
    assert screening.statistics.displacement == pytest.approx([0, -0.5, 0, 0, 0, -3, 0, 0])


def test_a_rasch_displacement_must_be_both_large_and_significant():
    def flagged(shift, error, **options):
        base = rasch_items(np.linspace(-2, 2, 30), error)
        return irt.screen_anchors(moved(base, {"I2": shift}), base, **options).flagged

    assert flagged(0.4, 0.05) == flagged(0.4, None) == ("I2",)
    assert flagged(0.4, 0.2) == flagged(0.25, 0.01) == ()
    assert flagged(0.25, 0.01, thresholds=Thresholds(drift_watch=0.2)) == ("I2",)
    assert flagged(0.4, 0.05, exclude=["I2"]) == ()


def test_other_models_are_judged_by_robust_z():
    rng, truth = np.random.default_rng(0), irt.Items([*binary_items(30), *mixed_items()])
    new = resampled(moved(truth, {"I4": -0.9, "I9": 0.7}).rescaled(0.8, 0.4), rng)
    screening = irt.screen_anchors(new, resampled(truth, rng))
    assert set(screening.flagged) == {"I4", "I9"}
    assert set(np.argsort(screening.statistics.curve_distance)[-2:]) == {4, 9}


def test_a_third_of_the_anchors_cannot_hide_by_drifting_together():
    rng, truth = np.random.default_rng(1), binary_items(21)
    drifted = {f"I{number}": -0.8 for number in range(7)}
    screening = irt.screen_anchors(resampled(moved(truth, drifted), rng), truth)
    assert set(screening.flagged) == set(drifted)
    assert abs(screening.dropping.intercept) < 0.05 < screening.keeping.intercept


def test_an_interquartile_range_of_zero_flags_only_what_moved():
    base = binary_items(12)
    assert irt.screen_anchors(base.rescaled(1.1, 0.3), base).flagged == ()
    screening = irt.screen_anchors(moved(base, {"I3": 0.8}), base)
    assert screening.flagged == ("I3",)
    assert np.isfinite(screening.statistics.robust_z).all()


def test_neither_of_two_anchors_is_blamed():
    assert irt.screen_anchors(rasch_items([0, 2]), rasch_items([0, 0])).flagged == ()


def test_dropping_drifted_anchors_holds_a_chain_to_its_scale():
    chain = simulate_chain(seed=0, administrations=4, candidates=4000)
    assert (chain.missed, chain.false_flags) == (0, 0)
    assert (chain.error_dropping, chain.error_keeping) == pytest.approx((0, 3 * 0.06), abs=0.05)
