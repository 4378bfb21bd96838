import numpy as np
import pytest
from numpy.testing import assert_allclose

from analysis import irt
from benchmarks.simulated import draw_items, draw_scores
from itembank.errors import Refusal
from tests import reference
from tests.analysis.irt.diagnostics.examples import choices


@pytest.fixture(params=["rasch", "2pl"])
def sat12(request):
    return (
        request.param,
        reference.scores("sat12/responses.csv")[1],
        reference.items(f"sat12/expected-{request.param}.csv"),
    )


def simulated(model, candidates=4000, length=30, seed=0):
    rng = np.random.default_rng(seed)
    items = draw_items(rng, length, model)
    return draw_scores(rng, items, rng.normal(0.5, 1.2, candidates)), items


def test_mean_squares_match_tam_and_mirt(sat12):
    model, scores, items = sat12
    theta, file = reference.column("sat12/expected-scores.csv", f"wle_{model}"), f"sat12/expected-fit-{model}.csv"
    found = irt.response_fit(scores, items, theta).items
    if model == "rasch":
        for field in ("infit", "outfit"):
            assert_allclose(getattr(found, field), reference.column(file, f"{field}_wle_tam"), atol=1e-5)
    # mirt raises small variances to a floor, so it is comparable only where the floor hardly acts.
    lifted = np.maximum(1e-5**0.5 - items.probabilities(theta).prod(axis=2), 0).sum(axis=0) > 0.01
    assert (~lifted).sum() >= 10
    for field, tolerance in (("infit", 0.002), ("outfit", 0.002), ("z_infit", 0.01)):
        assert_allclose(getattr(found, field)[~lifted], reference.column(file, f"{field}_wle")[~lifted], atol=tolerance)


def test_q3_matches_mirt(sat12):
    model, scores, items = sat12
    found = irt.q3(scores, items, reference.column("sat12/expected-scores.csv", f"eap_{model}"))
    expected = [reference.column(f"sat12/expected-q3-{model}.csv", code) for code in items.codes]
    assert_allclose(found.correlations, expected, atol=1e-4)


def test_s_x2_matches_mirt(sat12):
    model, scores, items = sat12
    population = irt.Population.normal(
        0, reference.expected("sat12")[model]["latent_variance"] ** 0.5, points=61, width=6
    )
    found, file = irt.s_x2(scores, items, population, min_expected=0), f"sat12/expected-fit-{model}.csv"
    assert_allclose(found.statistic, reference.column(file, "s_x2_uncollapsed"), atol=0.001)
    # mirt also counts the Rasch model's variance against each item.
    assert_allclose(found.df, reference.column(file, "df_uncollapsed") + (model == "rasch"))


def test_q3_uses_the_candidates_who_took_both_items():
    scores, items = simulated("gpcm", 300, 6)
    scores[np.random.default_rng(0).random(scores.shape) < 0.3] = -1
    theta = irt.estimate_abilities(scores, items).theta
    both = (scores[:, :2] >= 0).all(axis=1)
    residuals = (scores - items.expected_scores(np.nan_to_num(theta)))[both, :2]
    assert irt.q3(scores, items, theta).correlations[0, 1] == pytest.approx(np.corrcoef(residuals.T)[0, 1], abs=1e-5)


@pytest.mark.parametrize("model", ["3pl", "gpcm", "grm"])
def test_residuals_are_standard_when_the_model_holds(model):
    # Neighbouring groups share candidates, so one sample's spread has an error of 0.06.
    samples = [irt.standardised_residuals(*simulated(model, seed=seed)) for seed in range(6)]
    assert np.nanstd([each.standardised for each in samples]) == pytest.approx(1, abs=0.12)
    assert samples[0].rmsd.max() < 0.03


@pytest.mark.parametrize("model", ["3pl", "gpcm", "grm"])
def test_person_fit_is_standard_normal_on_a_long_test(model):
    # Snijders' result is asymptotic: the mean falls as one over the root of the length, and is 0.1 at 30 items.
    scores, items = simulated(model, length=120)
    lz = irt.response_fit(scores, items, irt.estimate_abilities(scores, items, "wle").theta).lz
    assert (np.nanmean(lz), np.nanstd(lz)) == pytest.approx((0, 1), abs=0.08)
    assert np.mean(lz < -2.326) == pytest.approx(0.01, abs=0.005)


@pytest.mark.parametrize("model", ["3pl", "gpcm", "grm"])
def test_s_x2_and_the_scree_plot_accept_the_right_model(model):
    # The degrees of freedom allow for estimated parameters, so the true ones would not do.
    scores = simulated(model)[0]
    calibration = irt.calibrate(scores, model, standard_errors=False)
    items, population = calibration.items, calibration.groups[0].population
    fit = irt.s_x2(scores, items, population)
    assert fit.statistic.sum() / fit.df.sum() == pytest.approx(1, abs=0.15)
    assert irt.scree(scores, items, population).dimensions == 1


def test_person_fit_finds_random_answers():
    scores, items = simulated("2pl", 500, 60)
    scores[:20] = np.random.default_rng(0).integers(2, size=(20, 60))
    fit = irt.response_fit(scores, items, irt.estimate_abilities(scores, items, "wle").theta)
    assert np.mean(fit.lz[:20] < -2.33) > 0.8 > 0.03 > np.mean(fit.lz[20:] < -2.33)


def test_a_second_dimension_and_a_dependent_pair_are_found():
    rng = np.random.default_rng(0)
    abilities = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 2000).T
    scores = np.hstack([draw_scores(rng, draw_items(rng, 20, "2pl"), theta) for theta in abilities])
    scores[:1000, 1] = scores[:1000, 0]
    analysis = irt.analyse_items(scores)
    assert analysis.fit.scree.dimensions == 2
    assert {each.item for each in analysis.findings if each.kind == "dependence"} == {"1", "2"}


def test_posterior_curves_follow_the_model_and_show_the_true_key():
    scores, items = simulated("3pl", 20_000)
    curves = irt.posterior_curves(scores, items)
    busy = curves.candidates[0] > 500
    assert_allclose(curves.mean_scores[:, busy], items.expected_scores(curves.theta[busy]).T, atol=0.04)
    assert_allclose(curves.candidates.sum(axis=1), 20_000)

    scores, items = reference.scores("sat12/responses.csv")[1], reference.items("sat12/expected-2pl.csv")
    curves = irt.posterior_curves(scores, items, choices=choices("sat12/responses.csv"))
    weak, strong = (curves.proportions[31, 3, np.abs(curves.theta - theta).argmin()] for theta in (-1.5, 1))
    assert strong > weak + 0.2


@pytest.mark.parametrize(("model", "name"), [("1pl", "one_parameter"), ("3pl", "three_parameter")])
def test_table_9_5(model, name):
    cells = [
        (size, row["content"])
        for row in reference.records("hambleton/table-9-5.csv")
        for size, field in ((1.0, "fit"), (1.1, "misfit"))
        for _ in range(int(row[f"{field}_{model}"]))
    ]
    found, expected = (
        irt.residual_association(*zip(*cells, strict=True)),
        reference.expected("hambleton")["table_9_5"][name],
    )
    assert (found.chi_square, found.df, found.p_value) == pytest.approx(
        [expected[k] for k in ("chi_square", "df", "p_value")]
    )


def test_model_comparison_matches_mirt():
    comparison = irt.compare_models(reference.scores("sat12/responses.csv")[1], ["2pl", "rasch"])
    expected, (test,) = reference.expected("sat12"), comparison.tests
    assert (test.simpler, test.fuller, test.df) == ("rasch", "2pl", 31)
    gain = expected["2pl"]["log_likelihood"] - expected["rasch"]["log_likelihood"]
    assert test.chi_square == pytest.approx(2 * gain, abs=0.02)
    rasch, two = (model.residuals.distribution[0] for model in comparison.models)
    assert two > rasch + 0.15


def test_only_nested_models_are_tested():
    scores = reference.scores("science/responses.csv")[1]
    assert [(t.simpler, t.fuller) for t in irt.compare_models(scores, ["pcm", "gpcm", "grm"]).tests] == [
        ("pcm", "gpcm")
    ]
    with pytest.raises(Refusal, match="two or more"):
        irt.compare_models(scores, ["pcm", "pcm"])


def test_estimates_are_invariant_only_under_the_right_model():
    rng = np.random.default_rng(0)
    strong = np.arange(12_000) % 2 == 0
    scores = draw_scores(rng, draw_items(rng, 25, "2pl"), rng.normal(np.where(strong, 0.75, -0.75)))
    rasch, two = (irt.parameter_invariance(scores, strong, ~strong, model) for model in ("rasch", "2pl"))
    assert two.difficulty_rmsd < 0.1 < 0.3 < rasch.difficulty_rmsd
    assert two.slope_correlation > 0.95
