"""The step, against catR's paths and against plain searches and formulas."""

import numpy as np
import pytest
from scipy.stats import norm

from analysis import irt
from benchmarks.licensure import generated_pool
from cat.engine import Pool, Rules, Sitting, simulate
from cat.engine.state import SHARE
from itembank.errors import Refusal
from tests import reference
from tests.cat.engine.pools import log_likelihood
from tests.factories import binary_items

ESTIMATORS = ["owen-ml", "eap", "ml"]
MODELS = ["rasch", "2pl", "3pl"]


def random_items(rng, model, size):
    a = None if model == "rasch" else rng.lognormal(0.2, 0.5, size) * rng.choice([1, -1], size, p=[0.95, 0.05])
    return binary_items(rng.normal(0, 1.5, size), a, rng.uniform(0, 0.35, size) if model == "3pl" else None)


@pytest.mark.parametrize("estimator", ["eap", "ml"])
def test_paths_match_catr(estimator):
    pool = Pool(reference.items("tcals/parameters.csv"), Rules(cut=0, max_items=20, estimator=estimator))
    sittings, parted, compared = {}, set(), 0
    for row in reference.records(f"tcals/expected-{estimator}.csv"):
        name = row["candidate"]
        if name not in sittings:
            sittings[name] = Sitting(pool, seed=0)
        sitting = sittings[name]
        if row.get("global_maximum") == "0" or (float(row["margin"]) < 0.001 and sitting.item != row["item"]):
            parted.add(name)
        if name not in parted:
            assert sitting.item == row["item"]
            sitting.answer(int(row["response"]))
            assert sitting.theta == pytest.approx(float(row["theta"]), abs=0.001)
            assert sitting.se == pytest.approx(float(row["se"]), abs=0.001, rel=0.001)
            compared += 1
    assert compared == 22 * 20 - (2 * 17 if estimator == "ml" else 0)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("choices", [1, 6])
def test_selection_equals_a_plain_search(model, estimator, choices):
    rng = np.random.default_rng(choices)
    shares = {"x": 0.5, "y": 0.3, "z": 0.2}
    rules = Rules(cut=0, max_items=40, estimator=estimator, randomesque=choices, content=shares)
    pool = Pool(random_items(rng, model, 150), rules, rng.choice(list(shares), 150).tolist())
    codes, content, ranks = np.array(pool.items.codes), np.array(pool.content), []
    for examinee in range(6):
        excluded = rng.choice(codes, 10)
        sitting = Sitting(pool, seed=1, examinee=examinee, excluded=excluded)
        while sitting.item:
            chosen, earlier = pool.items.positions[sitting.item], np.isin(codes, sitting.items[:-1])
            needs = {area: shares[area] - (content[earlier] == area).sum() / max(earlier.sum(), 1) for area in shares}
            assert needs[content[chosen]] == pytest.approx(max(needs.values()))
            eligible = ~earlier & ~np.isin(codes, excluded) & (content == content[chosen])
            information = pool.items.information(sitting.theta)[0]
            assert eligible[chosen]
            ranks.append((information[eligible] > information[chosen] * (1 + 1e-6)).sum())
            if rng.random() < 0.2:
                excluded = rng.choice(codes, 10)
            sitting.answer(int(rng.random() < (examinee + 0.5) / 6), excluded=excluded)
    counts = np.bincount(ranks)
    assert len(counts) == choices
    assert counts.min() > 0.6 * len(ranks) / choices


@pytest.mark.parametrize("estimator", ["eap", "ml"])
@pytest.mark.parametrize("model", MODELS)
def test_estimates_equal_those_from_a_fine_grid(model, estimator):
    rng = np.random.default_rng(5)
    rules = Rules(cut=0, max_items=25, estimator=estimator, randomesque=20, prior={"mean": 0.3, "sd": 0.8})
    pool = Pool(random_items(rng, model, 60), rules)
    theta = np.linspace(-6, 6, 601) if estimator == "eap" else np.linspace(-4, 4, 801)
    for examinee in range(6):
        sitting, scores = Sitting(pool, seed=2, examinee=examinee), []
        while sitting.item:
            given = pool.items.select(sitting.items)
            scores.append(int(rng.random() < 0.55))
            sitting.answer(scores[-1])
            heights = log_likelihood(given, scores, theta)
            if estimator == "ml":
                assert log_likelihood(given, scores, sitting.theta)[0] > heights.max() - 1e-6
                assert sitting.se == pytest.approx(given.information(sitting.theta).sum() ** -0.5, rel=1e-5)
            else:
                posterior = irt.Population.weighted(theta, np.exp(heights) * norm.pdf(theta, 0.3, 0.8))
                assert (sitting.theta, sitting.se) == pytest.approx((posterior.mean, posterior.sd), abs=1e-4)


@pytest.mark.parametrize("score", [0, 1])
def test_owens_update_has_the_moments_of_the_normal_ogive_posterior(score):
    pool = Pool(binary_items([0.7], [1.4], [0.2]), Rules(cut=0, max_items=1, prior={"mean": -0.2, "sd": 1.1}))
    sitting = Sitting(pool, seed=0)
    sitting.answer(score)
    theta = np.linspace(-9, 9, 2001)
    right = 0.2 + 0.8 * norm.cdf(1.4 / 1.702 * (theta - 0.7))
    posterior = irt.Population.weighted(theta, norm.pdf(theta, -0.2, 1.1) * (right if score else 1 - right))
    assert (sitting.theta, sitting.se) == pytest.approx((posterior.mean, posterior.sd))


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("score", [0, 1])
def test_all_right_or_all_wrong_has_a_finite_estimate(model, estimator, score):
    pool = Pool(random_items(np.random.default_rng(0), model, 200), Rules(cut=0, max_items=200, estimator=estimator))
    sitting = Sitting(pool, seed=0)
    while sitting.item:
        sitting.answer(score)
        assert np.isfinite([sitting.theta, sitting.se]).all()
    assert sitting.passed == bool(score)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_wrong_answer_never_raises_a_rasch_estimate_in_a_hard_pool(estimator):
    rng = np.random.default_rng(0)
    pool = Pool(binary_items(rng.uniform(2, 5, 60)), Rules(cut=0, max_items=40, estimator=estimator, randomesque=3))
    for examinee in range(20):
        sitting, scores = Sitting(pool, seed=0, examinee=examinee), []
        while sitting.item:
            before, switches = sitting.theta, estimator == "owen-ml" and set(scores) == {1}
            scores.append(int(rng.random() < 0.3))
            sitting.answer(scores[-1])
            assert scores[-1] or switches or sitting.theta <= before


@pytest.mark.parametrize("slopes", [None, [1.0, 1.5] * 50])
@pytest.mark.parametrize("choices", [1, 4])
def test_identical_items_are_never_repeated_and_share_the_exposure(slopes, choices):
    pool = Pool(binary_items([0.2] * 100, slopes), Rules(cut=0, max_items=10, randomesque=choices, estimator="eap"))
    simulation = simulate(pool, np.zeros(4000), paths=True)
    assert (np.diff(np.sort(simulation.tests.items)) > 0).all()
    twins = simulation.times_given[pool.items.a == pool.items.a.max()]
    assert np.abs(twins / twins.mean() - 1).max() < 0.2


def test_shares_of_90_5_and_5_percent_are_met():
    rng, shares = np.random.default_rng(0), {"a": 0.9, "b": 0.05, "c": 0.05}
    pool = Pool(binary_items(rng.normal(size=400)), Rules(cut=0, max_items=60, content=shares), list("abcd") * 100)
    tests = simulate(pool, rng.normal(size=50)).tests
    assert (tests.area_counts == [54, 3, 3]).all()
    assert pool.outside_blueprint == 100


def test_an_empty_area_gives_way_and_an_empty_pool_ends_the_test_as_a_fail():
    rules = Rules(cut=-2, max_items=12, content={"a": 0.5, "b": 0.5})
    tests = simulate(Pool(binary_items(np.linspace(-1, 1, 10)), rules, list("aabbbbbbbb")), [3.0]).tests
    assert (tests.length[0], tests.gave_way[0], tests.ran_out[0], tests.passed[0]) == (10, SHARE, True, False)


def test_a_test_ends_as_soon_as_any_stopping_rule_holds():
    stop = [{"rule": "confidence", "z": 2.0}, {"rule": "se", "se": 0.35}]
    rng = np.random.default_rng(0)
    pool = Pool(binary_items(rng.normal(size=99)), Rules(cut=0.2, min_items=8, max_items=36, stop=stop))
    endings = set()
    for examinee in range(40):
        sitting, length = Sitting(pool, seed=0, examinee=examinee), 0
        while sitting.item:
            sitting.answer(int(rng.random() < examinee / 40))
            length += 1
            reasons = abs(sitting.theta - 0.2) > 2 * sitting.se, sitting.se <= 0.35, length == 36
            assert (sitting.item is None) == (length >= 8 and any(reasons))
        endings.add(reasons.index(True))
        assert sitting.passed == (sitting.theta >= 0.2)
    assert endings >= {0, 1}


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("model", MODELS)
def test_a_live_sitting_is_the_simulated_one(model, estimator):
    rng = np.random.default_rng(3)
    rules = Rules(cut=0, min_items=9, max_items=50, estimator=estimator, randomesque=5, stop={"rule": "confidence"})
    items = random_items(rng, model, 120)
    pool, reordered = Pool(items, rules), Pool(items.select(items.codes[::-1]), rules)
    tests = simulate(pool, rng.normal(size=25), seed=2**64 - 1, paths=True).tests
    for examinee, length in enumerate(tests.length):
        sitting = Sitting(reordered, seed=2**64 - 1, examinee=examinee)
        for score in tests.scores[examinee, :length]:
            sitting.answer(score)
        assert sitting.item is None
        assert sitting.items == [pool.items.codes[item] for item in tests.items[examinee, :length]]
        assert (sitting.theta, sitting.se) == (tests.theta[examinee], tests.se[examinee])


def test_results_depend_on_seed_and_examinee_but_not_on_threads_or_splitting():
    pool, theta = generated_pool(0), np.zeros(4500)
    one, two = (simulate(pool, theta, seed=7, threads=threads) for threads in (1, 2))
    np.testing.assert_equal((one.tests, one.times_given), (two.tests, two.times_given))
    np.testing.assert_equal(simulate(pool, theta[:9], seed=7, first_examinee=99).tests.theta, one.tests.theta[99:108])
    assert len(np.unique(one.tests.theta)) == len(theta)
    assert not np.isin(simulate(pool, theta[:99], seed=8).tests.theta, one.tests.theta).any()


def test_what_the_engine_cannot_give_is_refused():
    rules = Rules(cut=0, max_items=1)
    with pytest.raises(Refusal, match="steeper: cliff"):
        Pool(irt.Items([irt.Item("cliff", "2pl", {"a": 30.0, "b": 0.0, "c": 0.0})]), rules)
    sitting = Sitting(Pool(binary_items([0.0]), rules), seed=0)
    with pytest.raises(Refusal, match="from 0 to 1"):
        sitting.answer(2)
    sitting.answer(1)
    with pytest.raises(Refusal, match="is over"):
        sitting.answer(1)
