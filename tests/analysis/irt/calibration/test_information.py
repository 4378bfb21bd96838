from dataclasses import replace
from functools import partial
from itertools import combinations_with_replacement

import numpy as np
import pytest

from analysis import irt
from analysis.irt.calibration import information
from benchmarks import intervals
from benchmarks.simulated import draw_items, draw_scores, marginal_log_likelihood


@pytest.mark.parametrize("model", ["2pl", "3pl", "gpcm", "grm"])
def test_errors_and_correlations_invert_the_numerical_hessian(model):
    rng = np.random.default_rng(0)
    scores = draw_scores(rng, draw_items(rng, 4, model, categories=3), rng.normal(size=400))
    fit = irt.calibrate(scores, model)
    parameters = [(item.code, name) for item in fit.items for name in item.errors]

    def log_posterior(changes):
        values = {item.code: dict(item.values) for item in fit.items}
        for (code, name), change in zip(parameters, changes, strict=True):
            values[code][name] += change
        items = irt.Items(replace(item, values=values[item.code]) for item in fit.items)
        prior = np.sum(4 * np.log(items.c) + 16 * np.log1p(-items.c)) if model == "3pl" else 0
        return marginal_log_likelihood(items, scores, points=61) + prior

    steps, hessian = 1e-3 * np.eye(len(parameters)), np.zeros((len(parameters),) * 2)
    for i, j in combinations_with_replacement(range(len(parameters)), 2):
        corners = (s * t * log_posterior(s * steps[i] + t * steps[j]) for s in (-1, 1) for t in (-1, 1))
        hessian[i, j] = hessian[j, i] = sum(corners) / 4e-6
    covariance = np.linalg.inv(-hessian)
    errors = np.sqrt(covariance.diagonal())
    assert [fit.items[code].errors[name] for code, name in parameters] == pytest.approx(errors, rel=0.003)
    correlation = fit.items[0].correlation(parameters[0][1], parameters[1][1])
    assert correlation == pytest.approx(covariance[0, 1] / errors[0] / errors[1], abs=0.003)


@pytest.mark.parametrize(
    "study",
    [
        partial(intervals.fixed_form, model="2pl", length=150, seen=30),
        partial(intervals.fixed_form, model="rasch", length=150),
        partial(intervals.fixed_form, model="3pl", length=80),
        partial(intervals.fixed_form, model="grm", length=100, seen=30),
        intervals.chain,
    ],
)
def test_errors_without_the_full_matrix_are_close_to_those_with_it(study, monkeypatch):
    def errors():
        return [se for item in study(np.random.default_rng(0))[1].items for se in item.errors.values()]

    exact = errors()
    monkeypatch.setattr(information, "MAX_FULL_PARAMETERS", 0)
    assert errors() == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize(
    "study",
    [
        partial(intervals.fixed_form, model="2pl", candidates=1000),
        partial(intervals.fixed_form, model="nominal", candidates=1000, length=10),
        partial(intervals.seeded_pretest, model="rasch", candidates=1000),
        partial(intervals.seeded_pretest, model="2pl", candidates=1500),
    ],
)
def test_intervals_cover_the_truth(study):
    z = intervals.standardised_errors(study, 12)
    assert np.mean(np.abs(z) < 1.96) == pytest.approx(0.95, abs=0.025)
    assert abs(z.mean()) < 0.15
