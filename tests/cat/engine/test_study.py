from dataclasses import asdict

import numpy as np
import pytest

from benchmarks.licensure import RULES, generated_pool
from cat.engine import Pool, Rules, Weights, compare_pools, simulate
from cat.engine.criteria import measures
from cat.engine.pool_statistics import conditional, marginal
from cat.engine.tally import Tally
from itembank.plain import plain
from tests.factories import binary_items

SHORT = Rules(cut=0.1, max_items=8, estimator="eap", randomesque=4, grid={"points": 7})


def short_pool(rules=SHORT, shift=0.0, size=60):
    return Pool(binary_items(np.linspace(-2, 2, size) + shift, a=1.5), rules)


def tallied(pool, weights, seed, replications):
    tally = Tally(pool, weights.theta, seed)
    for point in range(len(weights.theta)):
        tally.top_up(point, replications // 2)
        tally.top_up(point, replications)
    return tally


def with_verdict(study, verdict):
    return {check.criterion for check in study.checks if check.verdict == verdict}


# A coarser grid than the default keeps these quick. `benchmarks.verdict` runs the study at its full size.
COARSE = Rules.from_mapping(RULES.model_dump() | {"grid": {"low": -1.25, "high": 1.9, "points": 22}})


def test_equal_pools_are_comparable_and_show_the_findings_of_casma_39():
    study = compare_pools({name: generated_pool(seed, rules=COARSE) for seed, name in enumerate("AB")})
    assert study.verdict == "comparable"
    for pool in study.pools:
        at, distance = pool.conditional, pool.conditional.theta - RULES.cut
        assert at.replications.min() == 1000 < at.replications.max()
        assert 0.06 < at.bias[(distance > 0) & (distance < 0.6)].max() < 0.13
        assert -0.13 < at.bias[(distance < 0) & (distance > -0.6)].min() < -0.06
        assert at.analytical_se.min() == pytest.approx(0.165, abs=0.01)
        left, middle, right, far = np.interp([-0.42, 0, 0.42, 1.5], distance, at.empirical_se)
        assert max(left, right) + 0.03 < min(middle, far)
        assert min(pool.marginal.decision_accuracy, pool.marginal.decision_consistency) > 0.9
        assert not np.array_equal(pool.rerun.bias, at.bias)


@pytest.mark.parametrize(("odd", "criterion"), [({"hole": 1.5}, "reliability"), ({"size": 750}, "overlap")])
def test_a_pool_with_a_hole_or_of_half_the_size_is_not_comparable(odd, criterion):
    study = compare_pools({"A": generated_pool(0, rules=COARSE), "B": generated_pool(1, rules=COARSE, **odd)})
    assert study.verdict == "not comparable"
    assert criterion in with_verdict(study, "not comparable")


def test_statistics_equal_their_definitions_over_the_tests_themselves():
    rules = Rules.from_mapping(SHORT.model_dump() | {"min_items": 4, "stop": {"rule": "confidence"}})
    pool, weights, n = short_pool(rules), Weights.from_rules(rules), 60
    tally = tallied(pool, weights, 3, n)
    at, overall = conditional(tally), marginal(tally, weights.empirical)
    runs = [
        simulate(pool, [theta] * n, seed=3, first_examinee=point << 32, paths=True).tests
        for point, theta in enumerate(weights.theta)
    ]
    theta, se, length, passed, items = (
        np.array([getattr(run, name) for run in runs]) for name in ("theta", "se", "length", "passed", "items")
    )
    true, w = weights.theta[:, None], np.repeat(weights.empirical[:, None] / n, n, axis=1)
    assert at.empirical_se == pytest.approx(theta.std(axis=1))
    assert at.empirical_mse == pytest.approx(((theta - true) ** 2).mean(axis=1))
    assert at.analytical_mse == pytest.approx((theta - true).mean(axis=1) ** 2 + se.mean(axis=1) ** 2)
    total = (w * (theta - (w * theta).sum()) ** 2).sum()
    assert overall.reliability == pytest.approx(1 - weights.empirical @ theta.var(axis=1) / total)
    assert overall.decision_accuracy == pytest.approx(w[passed == (true >= 0.1)].sum())
    assert overall.false_passes == pytest.approx(w[passed & (true < 0.1)].sum())
    assert overall.false_fails == pytest.approx(w[~passed & (true >= 0.1)].sum())
    same = (passed[:, :, None] == passed[:, None, :]).mean(axis=(1, 2))
    assert overall.decision_consistency == pytest.approx(weights.empirical @ same)
    assert overall.share_at_or_below[240] == pytest.approx(w[theta <= 0].sum())
    inside = (theta >= 0.1) & (theta < 0.35)
    assert overall.interval_length[5] == pytest.approx(np.average(length[inside], weights=w[inside]))
    assert overall.interval_se[5] == pytest.approx(np.average(se[inside], weights=w[inside]))
    saw = (items.reshape(7 * n, -1, 1) == np.arange(60)).any(axis=1).astype(float)
    assert overall.overlap == pytest.approx(w.ravel() @ (saw @ saw.T) @ w.ravel() / (w * length).sum())


def test_monte_carlo_errors_match_the_spread_over_seeds():
    pool, weights = short_pool(), Weights.from_rules(SHORT)
    repeats = [measures(tallied(pool, weights, seed, 300), weights) for seed in range(100)]
    for criterion in repeats[0]:
        spread = np.std([repeat[criterion].values for repeat in repeats], axis=0)
        claimed = np.sqrt(np.mean([repeat[criterion].variance.sum(axis=0) for repeat in repeats], axis=0))
        ratio = spread.max() / claimed.max()
        # These two errors are upper bounds: the highest of several close rates varies less than any one of them.
        assert (0 if criterion in ("overlap", "highest_exposure") else 0.75) < ratio < 1.25, criterion


@pytest.mark.parametrize("replications", [2, 10, 200])
def test_a_pool_is_never_found_to_differ_from_itself(replications):
    tight = Rules.from_mapping(SHORT.model_dump() | {"tolerances": {"mean_estimate": 0.02, "reliability": 0.002}})
    pools = dict.fromkeys("AB", short_pool(tight))
    studies = [compare_pools(pools, replications=replications, seed=seed) for seed in range(15)]
    assert {(study.verdict, study.tests) for study in studies} == {("undecided", 4 * 7 * replications)}


def test_a_difference_at_its_tolerance_is_undecided_at_the_last_doubling():
    loose = {name: 1.0 for name, _ in SHORT.tolerances}
    rules = Rules.from_mapping(SHORT.model_dump() | {"tolerances": loose | {"pass_rate": 1e-6}})
    study = compare_pools(dict.fromkeys("AB", short_pool(rules)))
    assert (study.verdict, with_verdict(study, "undecided")) == ("undecided", {"pass_rate"})
    assert study.pools[0].conditional.replications[[0, 3, 6]].tolist() == [1000, 64_000, 1000]


def test_a_study_is_the_same_on_one_and_two_threads():
    pools = {"A": short_pool(), "B": short_pool(shift=0.02)}
    one, two = (plain(asdict(compare_pools(pools, threads=threads))) for threads in (1, 2))
    assert one == two


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("a" * 10 + "b" * 10, None),
        ("a" * 18 + "b" * 2, "blueprint in 70 of 70 tests: b has 2 items and may need 4"),
        ("aaabbb", "ran out of items in 70 of 70 tests"),
        ("cccccccccc", "it has 0 to give"),
    ],
)
def test_one_pool_alone_is_comparable_if_it_is_sound(content, fault):
    rules = Rules.from_mapping(SHORT.model_dump() | {"content": {"a": 0.5, "b": 0.5}})
    pool = Pool(binary_items(np.linspace(-1, 1, len(content))), rules, list(content))
    study = compare_pools({"only": pool}, replications=10)
    assert study.verdict == ("not comparable" if fault else "comparable")
    assert fault in " ".join(study.pools[0].faults) if fault else not study.pools[0].faults


def test_weights_follow_a_histogram_or_estimates():
    rules = Rules(cut=0, max_items=1, population={"theta": [-1, 0, 1], "weights": [0, 30, 10]})
    weights = Weights.from_rules(rules)
    assert (weights.mean, weights.empirical @ weights.theta) == pytest.approx((0.25, 0.25), abs=0.005)
    assert weights.theta[weights.central][[0, -1]] == pytest.approx([-0.525, 1.5], abs=0.076)
    weights = Weights.from_estimates(rules, [0.01, 0.02, 0.08, 9.0])
    assert (weights.empirical[[40, 41, 80]].tolist(), weights.beyond_grid) == ([0.5, 0.25, 0.25], 0.25)


def test_over_40_seeds_a_pool_is_never_unlike_itself_nor_like_one_twice_past_a_tolerance():
    same, other = short_pool(), short_pool(shift=2.0)
    weights = Weights.from_rules(SHORT)
    exact = [marginal(tallied(pool, weights, 99, 40_000), weights.empirical) for pool in (same, other)]
    loose = {name: 1.0 for name, _ in SHORT.tolerances}
    rules = SHORT.changed(tolerances=loose | {"reliability": abs(exact[0].reliability - exact[1].reliability) / 2})
    for seed in range(40):
        assert compare_pools({"A": same, "B": same}, seed=seed, replications=500).verdict != "not comparable"
        assert compare_pools({"A": same.under(rules), "B": other.under(rules)}, seed=seed).verdict != "comparable"
