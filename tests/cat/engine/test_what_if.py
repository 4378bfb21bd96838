"""Design and stress studies, and the comparisons with a fixed form."""

import numpy as np
import pytest

from analysis import irt
from cat import engine
from cat.engine.scenarios import Drift, Leak, ParameterErrors
from cat.engine.stress import _disturbed
from itembank.errors import Refusal
from tests.factories import binary_items

RULES = engine.Rules(
    cut=0.1,
    min_items=8,
    max_items=24,
    randomesque=3,
    stop={"rule": "confidence"},
    content={"a": 0.75, "b": 0.25},
    grid={"points": 13},
)


def small_pool(rules=RULES):
    return engine.Pool(binary_items(np.random.default_rng(0).normal(size=200)), rules, list("aaab") * 50)


def test_a_grid_has_every_combination_on_common_random_numbers():
    found = engine.study_design(small_pool(), {"max_items": [6, 24], "stop.z": [1.65, 3.0]}, replications=300)
    today, short, _, same, strict = found
    assert short.name == "max_items = 6; stop.z = 1.65"
    assert short.marginal.length == pytest.approx(6)
    np.testing.assert_equal(same.conditional.bias, today.conditional.bias)
    assert strict.marginal.length > today.marginal.length
    assert short.marginal.decision_accuracy < today.marginal.decision_accuracy - today.accuracy_margin


def test_a_smaller_pool_keeps_its_content_and_a_higher_cut_passes_fewer():
    today, half, higher = (
        *engine.study_design(small_pool(), {"pool_size": [100]}, replications=300),
        engine.study_design(small_pool(), {"cut": [1.1]}, replications=300)[1],
    )
    assert (half.items, half.faults) == (100, [])
    assert half.marginal.overlap > 1.4 * today.marginal.overlap
    assert higher.marginal.pass_rate < today.marginal.pass_rate - 0.2


def test_a_condition_with_exposure_control_finds_its_own_parameters():
    today, held = engine.study_design(small_pool(), {"exposure.max_rate": [0.2]}, replications=1000)
    assert held.marginal.highest_exposure < 0.22 < today.marginal.highest_exposure


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({"pool_size": [201]}, "from 1 to the pool's 200 items"),
        ({"max_items": 20}, "a list of values"),
        ({"stop.se": [0.3]}, "no stop.se to vary"),
        ({"max_itms": [9]}, "max_itms: there is no such setting"),
        ({"grid.points": [9]}, "cannot vary grid.points"),
        ({"cut": [0.0] * 20, "randomesque": [1] * 20}, "400 conditions"),
    ],
)
def test_a_bad_design_is_refused(vary, message):
    with pytest.raises(Refusal, match=message):
        engine.study_design(small_pool(), vary)


@pytest.mark.parametrize(("setting", "limits"), [("max_items", {}), ("pool_size", {"max_exposure": 0.7})])
def test_the_search_ends_between_a_size_that_keeps_the_target_and_one_that_does_not(setting, limits):
    found = engine.smallest(small_pool(), setting, accuracy=0.84, **limits)
    tried = {each.name: each for each in found.tried}

    def keeps(size):
        each = tried[f"{setting} = {size}"]
        is_accurate = each.marginal.decision_accuracy - each.accuracy_margin >= 0.84
        return is_accurate and each.marginal.highest_exposure <= limits.get("max_exposure", 2) and not each.faults

    assert keeps(found.value)
    assert not keeps(found.value - 1)
    assert engine.smallest(small_pool(), setting, accuracy=0.99, replications=50).value is None


def test_drift_of_every_item_is_a_rise_in_ability_and_a_whole_leak_passes_those_who_know_it():
    scenarios = [Drift(share=1, easier=0.5), Leak(share=1, known_by=0.5), ParameterErrors(assumed=0)]
    study = engine.stress_pool(small_pool(), scenarios)
    sound, (drifted, leaked, exact) = study.sound, study.scenarios
    # The grid's points are 0.5 apart.
    assert drifted.condition.conditional.pass_rate[:-1] == pytest.approx(sound.conditional.pass_rate[1:], abs=0.06)
    assert leaked.condition.marginal.pass_rate == pytest.approx(0.5 + sound.marginal.pass_rate / 2, abs=0.02)
    assert [each.verdict for each in study.scenarios] == ["not comparable", "not comparable", "comparable"]
    assert exact.condition.marginal.pass_rate == pytest.approx(sound.marginal.pass_rate, abs=0.005)


def test_a_leak_of_the_most_exposed_items_does_more_harm():
    scenarios = [Leak(share=0.05), Leak(share=0.05, items="most-exposed")]
    study = engine.stress_pool(small_pool(), scenarios, replications=500)
    at_random, worst = (each.condition.marginal.pass_rate - study.sound.marginal.pass_rate for each in study.scenarios)
    assert worst > 2 * at_random > 0


def test_parameter_errors_have_the_size_and_correlation_of_the_estimates():
    rng = np.random.default_rng(0)
    item = irt.Item("i", "2pl", {"a": 1.2, "b": 0.3, "c": 0.0}, {"a": 0.1, "b": 0.05}, {"a,b": -0.6})
    drawn = np.array([list(_disturbed(item, ParameterErrors(times=2), rng).values.values()) for _ in range(2000)])
    assert drawn.std(axis=0) == pytest.approx([0.2, 0.1, 0], abs=0.01)
    assert np.corrcoef(drawn[:, :2].T)[0, 1] == pytest.approx(-0.6, abs=0.05)


def test_a_replay_uses_each_candidates_own_answers():
    rng, pool = np.random.default_rng(1), small_pool()
    items = pool.items.select(sorted(pool.items.codes))
    scores = (rng.random((300, 200)) < items.probabilities(rng.normal(size=300))[:, :, 1]).astype(int)
    scores[0, 5:] = -1
    found = engine.post_hoc(pool, scores, items)
    assert found.whole.length.tolist() == [5] + [200] * 299
    # A Rasch ML estimate is where the expected score is the one observed.
    assert items.expected_scores(found.whole.theta[1:]).sum(axis=1) == pytest.approx(scores[1:].sum(axis=1), abs=1e-3)
    assert np.corrcoef(found.adaptive.theta, found.whole.theta)[0, 1] > 0.8
    assert (found.adaptive.length[0], found.adaptive.passed[0]) == (5, False)


def test_a_form_is_judged_on_scores_and_decisions_with_exposure_shown():
    items = binary_items(np.linspace(-2, 2, 20))
    pool = engine.Pool(items, engine.Rules(cut=0.1, max_items=20, estimator="eap", grid={"points": 7}))
    assert engine.compare_with_form(pool, items).verdict == "comparable"
    found = engine.compare_with_form(small_pool(), items.select(range(0, 20, 4)))
    failed = {check.criterion for check in found.checks if check.verdict == "not comparable"}
    assert found.verdict == "not comparable"
    assert failed >= {"decision_accuracy", "overlap"}
    assert (found.fixed.marginal.length, found.fixed.marginal.overlap) == pytest.approx((5, 1))
