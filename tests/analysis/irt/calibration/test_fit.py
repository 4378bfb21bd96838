from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from analysis import irt
from analysis.irt.item import MODELS
from benchmarks import intervals
from benchmarks.simulated import draw_items, draw_scores, marginal_log_likelihood
from itembank.errors import Refusal


def simulated(model="2pl", candidates=1500, length=20, sd=1.0, seed=0):
    rng = np.random.default_rng(seed)
    truth = draw_items(rng, length, model)
    return truth, draw_scores(rng, truth, rng.normal(0, sd, candidates))


def assert_recovered(fit, truth):
    z = [
        (item.values[name] - truth[item.code].values[name]) / se
        for item in fit.items
        for name, se in item.errors.items()
    ]
    assert fit.converged
    assert np.abs(z).max() < 4
    assert np.sqrt(np.mean(np.square(z))) < 1.4


def all_values(fit):
    return np.array([value for item in fit.items for value in item.values.values()])


@pytest.mark.parametrize("model", ["rasch", "2pl"])
def test_weakly_linked_chain_is_recovered_and_its_links_are_named(model):
    truth, fit = intervals.chain(np.random.default_rng(0), model)
    assert_recovered(fit, truth)
    assert [group.mean for group in fit.groups] == pytest.approx([0.2, 0.6, 1.0, 1.4, 1.8], abs=0.2)
    assert [group.variance**0.5 for group in fit.groups] == pytest.approx([1.0, 0.8, 1.2, 0.9, 1.1], abs=0.2)
    assert [group.population.mean for group in fit.groups] == pytest.approx([group.mean for group in fit.groups])
    assert [(link.group, link.other) for link in fit.design.weak_links] == [
        ("2", "1"),
        ("3", "2"),
        ("4", "3"),
        ("5", "4"),
    ]
    assert "Group 2 is linked to group 1 by only 5 items: G1-21, G1-22, G1-23, G1-24, G1-25." in fit.warnings


@pytest.mark.parametrize("model", ["3pl", "gpcm", "grm", "nominal"])
def test_anchors_keep_their_own_model(model):
    rng = np.random.default_rng(1)
    anchors = draw_items(rng, 15, model, prefix="A")
    truth = irt.Items([*anchors, *draw_items(rng, 10, "2pl")])
    fit = irt.calibrate(draw_scores(rng, truth, rng.normal(0.7, 1.2, 3000)), codes=truth.codes, anchors=anchors)
    assert list(fit.items.select(anchors.codes)) == list(anchors)
    assert fit.items["I1"].model == "2pl"
    assert fit.free_parameters == 22
    assert (fit.groups[0].mean, fit.groups[0].variance) == pytest.approx((0.7, 1.44), abs=0.15)
    assert_recovered(fit, truth)


def test_anchors_may_be_on_any_scale():
    truth, scores = simulated()
    anchors = truth.select(range(10))
    plain = irt.calibrate(scores, codes=truth.codes, anchors=anchors)
    moved = irt.calibrate(scores, codes=truth.codes, anchors=anchors.rescaled(100, 500))
    assert moved.items.b == pytest.approx(500 + 100 * plain.items.b, abs=0.01)
    assert moved.items.errors("b")[10:] == pytest.approx(100 * plain.items.errors("b")[10:], rel=0.001)
    assert moved.groups[0].mean == pytest.approx(500 + 100 * plain.groups[0].mean, abs=0.01)


def test_all_models_mix_freely():
    rng = np.random.default_rng(2)
    truth = irt.Items(item for model in MODELS for item in draw_items(rng, 4, model, prefix=model))
    scores = draw_scores(rng, truth, rng.normal(0, 1.3, 3000), seen=20)
    fit = irt.calibrate(scores, {item.code: item.model for item in truth}, codes=truth.codes)
    assert_recovered(fit, truth)
    assert fit.groups[0].variance == pytest.approx(1.69, abs=0.2)
    brute_force = marginal_log_likelihood(fit.items, scores, sd=fit.groups[0].variance ** 0.5)
    assert fit.log_likelihood == pytest.approx(brute_force, abs=0.001)
    assert [item.values for item in irt.Items.from_records(fit.items.to_records())] == [
        item.values for item in fit.items
    ]
    assert fit.bic - fit.aic == pytest.approx(fit.free_parameters * (np.log(3000) - 2))


def test_items_with_no_estimate_are_held_back_and_change_nothing_else():
    _, scores = simulated("gpcm", length=10)
    scores[:, 0], scores[:, 1], scores[:, 2] = 1, 0, -1
    scores[scores[:, 3] == 1, 3] = 0
    scores[:, 4] = np.minimum(scores[:, 4], 2)
    fit = irt.calibrate(scores, "gpcm", max_scores={"5": 3})
    assert fit.held_back == {
        "1": "everyone answered it rightly",
        "2": "everyone answered it wrongly",
        "3": "no responses",
        "4": "nobody scored 1",
        "5": "nobody scored 3",
    }
    assert fit.items.codes == ("6", "7", "8", "9", "10")
    assert all_values(fit) == pytest.approx(all_values(irt.calibrate(scores[:, 5:], "gpcm")))


def test_weak_and_runaway_items_are_held_back_but_stay_in_the_fit():
    _, scores = simulated(candidates=300)
    scores[:, 0] = 1 - scores[:, 0]
    scores[:, 1] = scores[:, 2:].sum(axis=1) > 9
    fit = irt.calibrate(scores)
    assert fit.converged
    assert list(fit.held_back) == ["1", "2"]
    assert fit.held_back["1"] == f"its slope of {fit.items.a[0]:.3f} is under 0.2"
    assert "runs away" in fit.held_back["2"]
    assert [bool(item.errors) for item in fit.items] == [True, False] + [True] * 18


@pytest.mark.parametrize("model", ["2pl", "3pl", "gpcm", "grm"])
@pytest.mark.parametrize("seed", range(3))
def test_nearly_random_data_gives_the_same_upright_result(model, seed):
    _, scores = simulated(model, candidates=400, length=12, sd=0.05, seed=seed)
    first, second = irt.calibrate(scores, model), irt.calibrate(scores, model)
    assert list(first.items) == list(second.items)
    assert first.items.a.sum() > 0


@pytest.mark.parametrize("latent", ["normal", "histogram"])
def test_the_scale_rises_with_the_total_score_when_the_search_ends_upside_down(latent):
    rng = np.random.default_rng(3)
    truth = irt.Items(irt.Item(str(n), "2pl", {"a": -1.0 if n < 6 else 2.0, "b": 0.3, "c": 0.0}) for n in range(10))
    fit = irt.calibrate(draw_scores(rng, truth, rng.normal(size=2000)), codes=truth.codes, latent=latent)
    assert_recovered(fit, truth)


def test_threads_do_not_change_the_result():
    _, scores = simulated(candidates=12_000, length=40)
    one, three = irt.calibrate(scores, threads=1), irt.calibrate(scores, threads=3)
    assert list(one.items) == list(three.items)
    assert one.log_likelihood == three.log_likelihood


def test_speeded_test_keeps_its_slopes():
    rng = np.random.default_rng(4)
    truth, theta = draw_items(rng, 40, "2pl"), rng.normal(size=5000)
    scores = draw_scores(rng, truth, theta).astype(float)
    scores[np.arange(40) >= rng.integers(15, 50, (5000, 1))] = np.nan
    fit = irt.calibrate(scores, codes=truth.codes)
    assert_recovered(fit, truth)
    assert np.mean(fit.items.a[-10:] / truth.a[-10:]) == pytest.approx(1, abs=0.05)


def test_candidates_without_responses_are_not_counted():
    _, scores = simulated()
    blank = np.full((50, 20), -1)
    fit = irt.calibrate(np.vstack([blank, scores, blank]))
    assert fit.candidates == 1500
    assert list(fit.items) == list(irt.calibrate(scores).items)


@pytest.mark.parametrize(
    ("model", "length", "sd"),
    [("2pl", 400, 1), ("rasch", 100, 4), ("rasch", 20, 0.3), ("gpcm", 60, 2), ("3pl", 6, 1.5)],
)
def test_doubling_the_quadrature_moves_nothing(model, length, sd):
    _, scores = simulated(model, candidates=600, length=length, sd=sd)
    fit = irt.calibrate(scores, model, standard_errors=False)
    finer = irt.calibrate(scores, model, standard_errors=False, points=2 * fit.points)
    assert finer.points >= 2 * fit.points
    assert all_values(finer) == pytest.approx(all_values(fit), abs=0.0005)
    assert fit.log_likelihood == pytest.approx(finer.log_likelihood, abs=0.005)


@pytest.mark.parametrize("model", ["rasch", "2pl"])
def test_histogram_finds_two_peaks(model):
    rng = np.random.default_rng(5)
    theta = np.where(rng.random(6000) < 0.3, -1.3, 0.6) + rng.normal(0, 0.45, 6000)
    theta = (theta - theta.mean()) / theta.std()
    truth = draw_items(rng, 40, model)
    scores = draw_scores(rng, truth, theta)
    fit = irt.calibrate(scores, model, codes=truth.codes, latent="histogram")
    population = fit.groups[0].population
    assert_recovered(fit, truth)
    assert population.mean == pytest.approx(0, abs=1e-9)
    assert population.sd == pytest.approx(1, abs=1e-9 if model == "2pl" else 0.03)
    midpoints = population.weights.cumsum() - population.weights / 2
    assert midpoints == pytest.approx((theta[:, None] < population.theta).mean(axis=0), abs=0.025)
    assert fit.aic < irt.calibrate(scores, model).aic - 200


def test_a_group_too_small_for_a_distribution_is_named():
    _, scores = simulated()
    fit = irt.calibrate(scores, groups=["many"] * 1499 + ["lone"])
    assert [group.name for group in fit.groups] == ["many", "lone"]
    assert ["group lone" in warning for warning in fit.warnings] == [True]


def test_progress_rises_to_one():
    shares = []
    irt.calibrate(simulated()[1], progress=lambda share, step: shares.append(share))
    assert shares == sorted(shares)
    assert shares[0] >= 0
    assert shares[-1] == 1


TRUTH, SCORES = simulated(candidates=200, length=4)
POLYTOMOUS = np.column_stack([SCORES, SCORES.sum(axis=1)])


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        (SCORES, {"model": "4pl"}, "must be one of"),
        (SCORES, {"model": {"1": "2pl"}}, "No model is given for item 2"),
        (POLYTOMOUS, {}, "need pcm, gpcm, grm or nominal: 5"),
        (POLYTOMOUS, {"model": "pcm", "max_scores": [1, 1, 1, 1, 3]}, "above their maximum: 5"),
        (POLYTOMOUS, {"anchors": irt.Items([replace(TRUTH[0], code="5")])}, ": 5"),
        (SCORES, {"max_scores": [1]}, "max_scores has 1 entries"),
        (SCORES, {"model": "nominal", "keys": {"2": 7}}, "key of item 2"),
        (SCORES, {"codes": list("abca")}, "Repeated: a"),
        (SCORES, {"codes": list("abc")}, "3 codes"),
        (SCORES, {"groups": [1, 2]}, "2 group labels"),
        (SCORES, {"latent": "skewed"}, "normal or histogram"),
        (SCORES, {"points": 10**6}, "quadrature points"),
        (SCORES[:, :2], {}, "Too few items"),
        (SCORES[:1], {}, "No item can be estimated"),
        (SCORES[:0], {}, "no responses"),
    ],
)
def test_bad_requests_are_refused(scores, options, message):
    with pytest.raises(Refusal, match=message):
        irt.calibrate(scores, **options)


@pytest.mark.parametrize(
    "scores",
    [
        irt.Scores(np.array([0, 3]), np.array([0, 1]), np.array([1, 0]), 2),
        irt.Scores(np.array([0, 2]), np.array([0, 2]), np.array([1, 0]), 2),
        irt.Scores(np.array([0, 2]), np.array([0, 1]), np.array([1, -1]), 2),
    ],
)
def test_malformed_sparse_scores_are_refused(scores):
    with pytest.raises(Refusal, match=r"starts|Each response"):
        irt.calibrate(scores)


@pytest.mark.parametrize("model", ["2pl", "gpcm"])
def test_the_order_in_which_items_were_given_changes_nothing(model):
    """A common order takes the fast path of shared patterns; a shuffled one cannot."""
    _, matrix = simulated(model, candidates=3000, length=26)
    matrix[::3, 17:] = -1
    scores = irt.Scores.of(matrix)
    order = np.lexsort((np.random.default_rng(0).random(len(scores.items)), scores.candidates()))
    shuffled = replace(scores, items=scores.items[order], values=scores.values[order])
    assert all_values(irt.calibrate(shuffled, model)) == pytest.approx(all_values(irt.calibrate(scores, model)))


def test_an_item_unrelated_to_the_rest_has_no_difficulty():
    _, scores = simulated(candidates=200)
    fit = irt.calibrate(np.column_stack([np.tile(scores, (3, 1)), np.repeat([1, 1, 0], 200)]))
    assert fit.held_back == {"21": "its slope is 0, so it has no difficulty"}
    assert "21" not in fit.items


def test_guessing_may_rest_at_zero_without_its_prior():
    fit = irt.calibrate(simulated()[1], "3pl", priors=[irt.Prior.parse("c=beta(1,1)")])
    assert fit.converged
    assert not fit.held_back
    assert fit.log_prior == 0
    assert set(fit.items[int(fit.items.c.argmin())].errors) == {"a", "b"}


@pytest.mark.parametrize("seed", range(42))
def test_tiny_samples_give_storable_numbers_or_a_refusal(seed):
    rng = np.random.default_rng(seed)
    model, candidates = MODELS[seed % len(MODELS)], rng.choice([3, 10, 40])
    truth, scores = simulated(model, candidates, rng.integers(3, 12), rng.choice([0, 1, 5]), seed)
    scores[rng.random(scores.shape) < 0.2] = -1
    with suppress(Refusal):
        fit = irt.calibrate(scores, model, codes=truth.codes, anchors=truth.select(range(seed % 3)))
        numbers = [(*item.values.values(), *item.errors.values(), *item.correlations.values()) for item in fit.items]
        assert np.isfinite(np.hstack([fit.log_likelihood, fit.bic, *numbers])).all()
        assert set(fit.items.codes) | set(fit.held_back) == set(truth.codes)


def test_a_long_chain_of_groups_needs_few_cycles():
    rng = np.random.default_rng(6)
    groups = np.repeat(np.arange(20), 300)
    scores = draw_scores(rng, draw_items(rng, 200, "2pl"), rng.normal(size=len(groups)))
    position = np.arange(200) - 10 * groups[:, None]
    scores[(position < -8) | (position >= 10)] = -1
    fit = irt.calibrate(scores, groups=groups, standard_errors=False)
    assert fit.converged
    assert fit.cycles < 50
