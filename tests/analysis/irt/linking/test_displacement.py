import numpy as np
import pytest

from analysis import irt
from itembank.errors import Refusal
from tests.analysis.irt.linking.forms import binary_items, mixed_items, moved, rasch_items, responses


def adaptive_scores(bank, truth, theta, length, rng):
    """Each next item is one of the five nearest to a running estimate."""
    everything = responses(truth, theta, rng)
    scores, estimates, rows = np.full_like(everything, -1), np.zeros(len(theta)), np.arange(len(theta))
    for position in range(length):
        distances = np.where(scores < 0, np.abs(bank.b - estimates[:, None]), np.inf)
        chosen = np.argsort(distances, axis=1)[rows, rng.integers(5, size=len(theta))]
        scores[rows, chosen] = everything[rows, chosen]
        estimates += (scores[rows, chosen] - 0.5) / (1 + position / 4)
    return scores


def test_drift_is_told_from_a_more_able_group_in_mixed_formats():
    rng, bank = np.random.default_rng(0), irt.Items([*binary_items(20), *mixed_items()])
    shifts = {"I1": -1.2, "gpcm": 0.8, "I7": -0.6}
    found = irt.estimate_displacements(responses(moved(bank, shifts), rng.normal(0.8, 1.2, 20_000), rng), bank)
    assert found.flagged == tuple(shifts)
    assert found.displacement == pytest.approx([shifts.get(code, 0) for code in bank.codes], abs=0.12)
    assert (found.mean, found.sd) == pytest.approx((0.8, 1.2), abs=0.03)


def test_adaptive_selection_does_not_bias_the_displacements():
    rng, bank = np.random.default_rng(1), rasch_items(np.linspace(-2.5, 2.5, 80), error=None)
    shifts = {"I40": -0.9, "I45": -0.6}
    found = irt.estimate_displacements(
        adaptive_scores(bank, moved(bank, shifts), rng.normal(0.3, 1, 4000), 25, rng), bank
    )
    z = (found.displacement - [shifts.get(code, 0) for code in bank.codes]) / found.errors
    assert found.flagged[:2] == tuple(shifts)
    assert np.sqrt(np.mean(z**2)) == pytest.approx(1, abs=0.2)
    assert abs(np.corrcoef(z, bank.b)[0, 1]) < 0.3


def test_many_items_that_drift_together_do_not_displace_the_rest():
    rng, bank = np.random.default_rng(2), rasch_items(np.linspace(-2, 2, 30))
    shifts = dict.fromkeys(bank.codes[::3], -1.2)
    found = irt.estimate_displacements(responses(moved(bank, shifts), rng.normal(size=4000), rng), bank)
    assert set(found.flagged) == set(shifts)


def test_an_item_everyone_now_gets_right_is_flagged_and_an_unseen_one_has_no_estimate():
    rng, bank = np.random.default_rng(3), rasch_items(np.linspace(-1, 1, 20))
    scores = responses(bank, rng.normal(size=5000), rng)
    scores[:, 4], scores[:, 5], scores[0] = 1, -1, -1
    found = irt.estimate_displacements(scores, bank, threads=1)
    assert found.flagged == ("I4",)
    assert np.isnan(found.displacement[5])
    np.testing.assert_array_equal(found.displacement, irt.estimate_displacements(scores, bank, threads=2).displacement)


def test_one_candidate_flags_nothing_and_none_is_refused():
    bank = rasch_items([-1, 0, 1])
    assert irt.estimate_displacements([[1, 1, 1]], bank).flagged == ()
    with pytest.raises(Refusal, match="no responses"):
        irt.estimate_displacements([[-1, -1, -1]], bank)
