"""Each estimator, selection rule and stopping rule on mixed formats, against its plain definition."""

import numpy as np
import pytest
from scipy.stats import norm

from cat.engine import Pool, Rules, Sitting, simulate
from cat.engine.rules import Normal
from tests.cat.engine.pools import log_likelihood, mixed_items, paths, random_score
from tests.factories import binary_items

GRID = np.linspace(-6, 6, 481)
SELECTIONS = [
    {"rule": "information"},
    {"rule": "cut"},
    {"rule": "posterior"},
    {"rule": "kullback-leibler"},
    {"rule": "probability", "target": 0.7},
    {"rule": "stratified", "strata": 3},
]


def merits(pool, sitting, scores):
    items, theta, rule = pool.items, sitting.theta, pool.rules.selection.rule
    if rule == "posterior":
        earlier = log_likelihood(items.select(sitting.items[:-1]), scores, GRID) if scores else 0
        return (np.exp(earlier) * norm.pdf(GRID)) @ items.information(GRID)
    if rule == "kullback-leibler":
        reach = 3 / np.sqrt(len(scores) + 1)
        nodes, weights = np.polynomial.legendre.leggauss(40)
        here, around = items.probabilities(theta), items.probabilities(theta + reach * nodes)
        return weights @ (here * np.log((here + 1e-300) / (around + 1e-300))).sum(axis=2)
    if rule == "probability":
        return 1 - np.abs(items.expected_scores(theta)[0] / (items.curves.categories - 1) - 0.7)
    if rule == "stratified":
        # Each three neighbours in difficulty give one item to each stratum.
        stratum = items.a.reshape(-1, 3).argsort().argsort().ravel()
        return 100.0 * (stratum == len(scores) * 3 // pool.rules.max_items) + 20 - np.abs(items.difficulty - theta)
    return items.information(pool.rules.cut if rule == "cut" else theta)[0]


@pytest.mark.parametrize("selection", SELECTIONS, ids=lambda selection: selection["rule"])
@pytest.mark.parametrize("choices", [1, 4])
def test_each_selection_equals_a_plain_search(selection, choices):
    rng = np.random.default_rng(choices)
    rules = Rules(cut=0.4, max_items=12, estimator="eap", selection=selection, randomesque=choices)
    pool, ranks = Pool(mixed_items(rng, 90, ("2pl", "3pl", "gpcm", "grm")), rules), []
    for examinee in range(5):
        sitting, scores = Sitting(pool, seed=1, examinee=examinee), []
        while sitting.item:
            merit, free = merits(pool, sitting, scores), ~pool.mask(sitting.items[:-1])
            ranks.append((merit[free] > merit[pool.items.positions[sitting.item]] * (1 + 1e-5)).sum())
            scores.append(random_score(rng, pool, sitting.item))
            sitting.answer(scores[-1])
    assert set(ranks) == set(range(choices))


@pytest.mark.parametrize("estimator", ["eap", "map", "ml", "wle"])
def test_estimates_on_mixed_formats_follow_their_definitions(estimator):
    rng, prior = np.random.default_rng(2), Normal(mean=0.5, sd=0.7)
    # With these models, Warm's weight is the square root of the information.
    models = ("2pl", "gpcm", "pcm") if estimator == "wle" else ("2pl", "3pl", "gpcm", "grm")
    pool = Pool(mixed_items(rng, 40, models), Rules(cut=0, max_items=10, estimator=estimator, randomesque=9))
    theta = GRID if estimator in ("eap", "map") else GRID[np.abs(GRID) <= 4]
    for examinee in range(4):
        sitting, scores = Sitting(pool, seed=0, examinee=examinee, prior=prior), []
        assert sitting.theta == 0.5
        while sitting.item:
            given = pool.items.select(sitting.items)
            scores.append(random_score(rng, pool, sitting.item))
            sitting.answer(scores[-1])
            points = np.r_[sitting.theta, theta]
            height = log_likelihood(given, scores, points)
            if estimator == "wle":
                height += np.log(given.information(points).sum(axis=1)) / 2
            elif estimator != "ml":
                height += norm.logpdf(points, 0.5, 0.7)
            if estimator == "eap":
                assert sitting.theta == pytest.approx(np.average(theta, weights=np.exp(height[1:])), abs=1e-4)
            else:
                assert height[0] > height[1:].max() - 1e-6


@pytest.mark.parametrize("estimator", ["owen-ml", "eap", "map", "ml", "wle"])
@pytest.mark.parametrize("top", [False, True])
def test_the_lowest_or_highest_score_throughout_has_a_finite_estimate(estimator, top):
    pool = Pool(mixed_items(np.random.default_rng(0), 60), Rules(cut=0, max_items=60, estimator=estimator))
    sitting = Sitting(pool, seed=0, start=1.0)
    assert sitting.theta == 1.0
    while sitting.item:
        sitting.answer(len(pool.items[sitting.item].locations) * top)
        assert np.isfinite([sitting.theta, sitting.se]).all()
    assert sitting.passed == top


def test_simulated_scores_follow_the_response_models():
    pool = Pool(mixed_items(np.random.default_rng(1), 10), Rules(cut=0, max_items=10, estimator="eap"))
    tests = simulate(pool, np.full(20_000, 0.3), paths=True).tests
    for item, expected in enumerate(pool.items.probabilities(0.3)[0]):
        shares = np.bincount(tests.scores[tests.items == item], minlength=len(expected)) / 20_000
        assert shares == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("selection", SELECTIONS, ids=lambda selection: selection["rule"])
def test_every_rule_gives_the_same_tests_live_and_on_any_number_of_threads(selection):
    rng = np.random.default_rng(4)
    items, stop = mixed_items(rng, 80), [{"rule": "glr"}, {"rule": "se", "se": 0.3}]
    rules = Rules(
        cut=0,
        min_items=6,
        max_items=14,
        estimator="wle",
        selection=selection,
        randomesque=2,
        stop=stop,
        exposure={"max_rate": 0.5, "bands": [0.0]},
        constraints=[{"constraint": "Kinds", "attribute": "kind", "min": 1, "max": 6}],
    )
    rows = [{"item": code, "kind": n % 3, "stimulus": f"S{n // 3}" * (n < 18)} for n, code in enumerate(items.codes)]
    pool = Pool(items, rules, attributes=rows, enemies=[items.codes[20:30]]).admitting(rng.random((2, 80)))
    theta = rng.normal(size=2100)
    one, two = (simulate(pool, theta, seed=3, paths=True, threads=threads).tests for threads in (1, 2))
    np.testing.assert_equal(one, two)
    for examinee, codes in enumerate(paths(pool, one)[:12]):
        sitting = Sitting(pool, seed=3, examinee=examinee)
        for score in one.scores[examinee, : len(codes)].tolist():
            sitting.answer(score)
        assert (sitting.items, sitting.item, sitting.theta) == (codes, None, one.theta[examinee])


@pytest.mark.parametrize("rule", ["sprt", "glr"])
def test_a_ratio_test_stops_when_it_is_decided_at_every_cut(rule):
    rng, cuts = np.random.default_rng(0), (-0.6, 0.8)
    stop = {"rule": rule, "delta": 0.4, "alpha": 0.05, "beta": 0.1}
    pool = Pool(mixed_items(rng, 120), Rules(cut=-0.6, other_cuts=[0.8], max_items=40, estimator="ml", stop=stop))
    tests = simulate(pool, np.linspace(-2, 2, 12), paths=True).tests

    def decided(given, scores, theta, cut):
        below, above, here = log_likelihood(given, scores, [cut - 0.4, cut + 0.4, theta])
        if rule == "glr" and abs(theta - cut) > 0.4:
            below, above = (below, max(above, here)) if theta >= cut else (max(below, here), above)
        return above - below >= np.log(0.9 / 0.05) if theta >= cut else above - below <= np.log(0.1 / 0.95)

    for codes, scores, estimates in zip(paths(pool, tests), tests.scores, tests.estimates, strict=True):
        for length in range(1, min(len(codes), 39) + 1):
            given, theta = pool.items.select(codes[:length]), float(estimates[length - 1])
            assert all(decided(given, scores[:length], theta, cut) for cut in cuts) == (length == len(codes))
    assert set(tests.level) == {0, 1, 2}
    assert tests.length.min() < 20


def test_the_probability_ratio_test_keeps_its_error_rates():
    rules = Rules(cut=0, max_items=400, selection="cut", stop={"rule": "sprt", "delta": 0.3})
    pool = Pool(binary_items(np.linspace(-0.5, 0.5, 400)), rules)
    low, high = (simulate(pool, np.full(4000, theta)).tests.passed.mean() for theta in (-0.3, 0.3))
    assert 0.03 < low < 0.06
    assert 0.03 < 1 - high < 0.06


def test_joined_rules_stop_only_once_all_of_them_hold():
    stop = {"rule": "all", "of": [{"rule": "confidence", "z": 1.0}, {"rule": "se", "se": 0.4}]}
    pool = Pool(binary_items(np.linspace(-3, 3, 200)), Rules(cut=0, max_items=90, stop=stop))
    tests = simulate(pool, np.linspace(-2, 2, 300)).tests
    early = tests.length < 90
    assert early.mean() > 0.8
    assert (tests.se[early] <= 0.4).all()
    assert (np.abs(tests.theta[early]) > tests.se[early]).all()


@pytest.mark.parametrize(("unanswered", "length"), [("wrong", 1), ("unscored", 0)])
def test_an_answer_that_times_out_is_scored_by_the_stated_rule(unanswered, length):
    rules = Rules(cut=0, max_items=3, estimator="eap", time_limit={"item_seconds": 60, "unanswered": unanswered})
    sitting = Sitting(Pool(binary_items(np.linspace(-1, 1, 9)), rules), seed=0)
    first = sitting.item
    assert sitting.time_out() != first
    assert (sitting.length, sitting.theta < 0) == (length, bool(length))


@pytest.mark.parametrize(
    ("limit", "scores", "passed"),
    [
        ({"rule": "estimate"}, [0, 1, 1, 1], True),
        ({"rule": "estimate"}, [1, 1], False),
        ({"rule": "last", "last": 4}, [0, 1, 1, 1], False),
        ({"rule": "last", "last": 4}, [1, 1, 1, 1], True),
        ({"rule": "fail"}, [1, 1, 1, 1], False),
    ],
)
def test_a_test_that_runs_out_of_time_is_decided_by_its_rule(limit, scores, passed):
    time_limit = {"minutes": 5, "unanswered": "unscored"} | limit
    rules = Rules(
        cut=0, min_items=4, max_items=9, estimator="eap", stop={"rule": "se", "se": 0.1}, time_limit=time_limit
    )
    sitting = Sitting(Pool(binary_items(np.linspace(-1, 1, 20)), rules), seed=0)
    for score in scores:
        sitting.answer(score)
    sitting.end()
    assert (sitting.ending, sitting.passed) == ("time", passed)
