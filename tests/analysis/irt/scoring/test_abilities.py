import numpy as np
import pytest

from analysis import irt
from itembank.errors import Refusal
from tests import reference
from tests.analysis.irt.scoring.examples import make_items, respond

METHODS = ("eap", "map", "ml", "wle")
MIXED = ["rasch", "2pl", "3pl", "pcm", "gpcm", "grm", "nominal"] * 2


def log_likelihoods(scores, items, theta):
    log_p = np.log(items.probabilities(theta) + 1e-300)
    return np.array([log_p[:, row >= 0, row[row >= 0]].sum(axis=1) for row in scores])


def population_of(folder, model):
    return irt.Population.normal(sd=reference.expected(folder)[model]["latent_variance"] ** 0.5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("model", ["rasch", "2pl"])
def test_matches_mirt_and_catr_on_lsat7(model, method):
    _, scores = reference.scores("lsat7/patterns.csv")
    items = reference.items(f"lsat7/expected-{model}.csv")
    found = irt.estimate_abilities(scores, items, method, population=population_of("lsat7", model))
    for values, heading in ((found.theta, method), (found.se, f"se_{method}")):
        expected = reference.column(f"lsat7/expected-scores-{model}.csv", heading)
        np.testing.assert_allclose(np.where(np.isinf(values), np.nan, values), expected, atol=0.001)


@pytest.mark.parametrize("method", ["eap", "wle"])
@pytest.mark.parametrize("model", ["rasch", "2pl"])
def test_matches_mirt_on_sat12(model, method):
    _, scores = reference.scores("sat12/responses.csv")
    items = reference.items(f"sat12/expected-{model}.csv")
    found = irt.estimate_abilities(scores, items, method, population=population_of("sat12", model))
    expected = reference.column("sat12/expected-scores.csv", f"{method}_{model}")
    np.testing.assert_allclose(found.theta, expected, atol=0.001)


@pytest.mark.parametrize("method", ["ml", "map"])
@pytest.mark.parametrize("models", [["3pl"] * 8, MIXED])
def test_no_point_is_higher_than_the_mode(models, method):
    items = make_items(models, seed=3)
    scores = np.random.default_rng(1).integers(0, items.curves.categories, (400, len(items)))
    found = np.clip(irt.estimate_abilities(scores, items, method).theta, -80, 80)
    grid, precision = np.linspace(-20, 20, 2001), method == "map"
    best = (log_likelihoods(scores, items, grid) - precision * grid**2 / 2).max(axis=1)
    reached = np.diag(log_likelihoods(scores, items, found)) - precision * found**2 / 2
    assert (reached >= best - 1e-7).all()


def test_ml_is_infinite_only_where_the_likelihood_keeps_rising():
    items = make_items(["2pl", "gpcm", "grm"])
    found = irt.estimate_abilities([[0, 0, 0], [1, 3, 3], [1, 3, 2]], items, "ml")
    assert list(found.theta[:2]) == [-np.inf, np.inf]
    assert np.isfinite(found.theta[2])


def test_wle_is_finite_for_any_pattern():
    items = make_items(MIXED)
    rng = np.random.default_rng(2)
    scores = np.vstack([np.zeros(14), items.curves.categories - 1] * 100)
    scores[rng.random(scores.shape) < 0.8] = -1
    found = irt.estimate_abilities(scores, items, "wle")
    assert (np.isfinite(found.theta + found.se) == (scores >= 0).any(axis=1)).all()


@pytest.mark.parametrize("sd", [1.0, 0.3])
def test_1500_responses_give_the_exact_posterior(sd):
    items = make_items(["3pl", "2pl", "gpcm"] * 500)
    scores = np.vstack([respond(items, [-2.03, 0.11, 3.0]), items.curves.categories - 1])
    grid = np.linspace(-3, 10, 1301)
    log_posterior = log_likelihoods(scores, items, grid) - grid**2 / (2 * sd**2)
    posterior = np.exp(log_posterior - log_posterior.max(axis=1, keepdims=True))
    posterior /= posterior.sum(axis=1, keepdims=True)
    found = irt.estimate_abilities(scores, items, population=irt.Population.normal(sd=sd))
    np.testing.assert_allclose(found.theta, posterior @ grid, atol=1e-5)
    np.testing.assert_allclose(found.se**2, posterior @ grid**2 - found.theta**2, atol=1e-4)
    for method in ("ml", "wle"):
        found = irt.estimate_abilities(scores[:3], items, method)
        assert (abs(found.theta - [-2.03, 0.11, 3.0]) < 3 * found.se).all()


def test_a_coarse_histogram_does_not_snap_a_long_test_to_its_points():
    items = make_items(["2pl"] * 600)
    scores = respond(items, [0.25])
    flat = irt.Population.weighted(np.arange(-4, 4.1, 0.5), np.ones(17))
    found = irt.estimate_abilities(scores, items, population=flat)
    assert found.theta == pytest.approx(irt.estimate_abilities(scores, items, "ml").theta, abs=0.005)


@pytest.mark.parametrize("method", METHODS)
def test_no_responses_give_no_score_and_rows_stay_aligned(method):
    items = make_items(MIXED)
    scores = respond(items, [-1.0, 0.0, 1.0])
    scores[1] = -1
    found = irt.estimate_abilities(scores, items, method)
    assert np.isnan([found.theta[1], found.se[1]]).all()
    assert irt.estimate_abilities(scores[2:], items, method).theta == pytest.approx([found.theta[2]])
    assert np.isnan(irt.estimate_abilities(scores[1:2], items, method).theta).all()
    assert len(irt.estimate_abilities(scores[:0], items, method).theta) == 0


@pytest.mark.parametrize("method", METHODS)
def test_threads_change_nothing(method):
    items = make_items(MIXED)
    scores = respond(items, np.linspace(-3, 3, 2500))
    one, three = (irt.estimate_abilities(scores, items, method, threads=threads) for threads in (1, 3))
    np.testing.assert_array_equal([one.theta, one.se], [three.theta, three.se])


def test_posteriors_follow_bayes_rule():
    items, population = make_items(MIXED), irt.Population.normal(0.3, 1.2)
    scores = respond(items, np.linspace(-2, 2, 1100))
    scores[0], scores[1, ::2] = -1, -1
    joint = np.exp(log_likelihoods(scores, items, population.theta)) * population.weights
    expected = joint / joint.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(irt.posteriors(scores, items, population), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("scores", "method", "message"),
    [([[0, 2]], "eap", "I1 is scored from 0 to 1"), ([[0]], "eap", "1 columns"), ([[0, 1]], "mle", "one of eap")],
)
def test_refusals(scores, method, message):
    with pytest.raises(Refusal, match=message):
        irt.estimate_abilities(scores, make_items(["gpcm", "2pl"]), method)
