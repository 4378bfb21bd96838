import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import logit

from analysis import irt
from benchmarks.simulated import draw_items, draw_scores, marginal_log_likelihood
from itembank.errors import Refusal

DENSITIES = {
    "c=beta(5,17)": stats.beta(5, 17).logpdf,
    "c=logit-normal(-1.4,0.5)": lambda c: stats.norm(-1.4, 0.5).logpdf(logit(c)),
    "a=lognormal(0.2,0.3)": stats.lognorm(0.3, scale=np.exp(0.2)).logpdf,
    "b=normal(1,0.4)": stats.norm(1, 0.4).logpdf,
    "b2=normal(-1,0.2)@I1,I2": stats.norm(-1, 0.2).logpdf,
}


def simulated(model):
    rng = np.random.default_rng(0)
    truth = draw_items(rng, 6, model)
    return truth.codes, draw_scores(rng, truth, rng.normal(size=300))


@pytest.mark.parametrize("text", DENSITIES)
def test_text_and_density(text):
    prior, values = irt.Prior.parse(text), np.array([0.1, 0.3, 0.8])
    assert str(prior) == text
    assert irt.Prior.model_validate_json(prior.model_dump_json()) == prior
    assert prior.terms(values)[0] == pytest.approx(DENSITIES[text](values))


@pytest.mark.parametrize(
    "text", ["", "c", "c=beta(5)", "c=gamma(1,1)", "q=normal(0,1)", "a=beta(2,2)", "a=normal(0,0)", "a=normal(nan,1)"]
)
def test_bad_text_is_refused(text):
    with pytest.raises(Refusal, match="prior"):
        irt.Prior.parse(text)


@pytest.mark.parametrize("model", ["3pl", "gpcm", "grm"])
def test_estimates_are_the_posterior_mode(model):
    codes, scores = simulated(model)
    texts = ["b2=normal(-1,0.2)@I1,I2"] * (model != "3pl") + ["a=lognormal(0.2,0.3)", "b=normal(1,0.4)"]
    fit = irt.calibrate(scores, model, codes=codes, priors=[irt.Prior.parse(text) for text in texts])

    def log_prior(item):
        general = {"a": texts[-2], "b": texts[-1], "c": "c=beta(5,17)"}
        own = {"b2": texts[0]} if item.code in ("I1", "I2") else {}
        return sum(DENSITIES[own.get(name, general[name[0]])](value) for name, value in item.values.items())

    def log_posterior(name, change):
        items = [replace(fit.items[0], values=fit.items[0].values | {name: fit.items[0].values[name] + change})]
        items += list(fit.items)[1:]
        return marginal_log_likelihood(irt.Items(items), scores) + log_prior(items[0])

    assert fit.log_prior == pytest.approx(sum(map(log_prior, fit.items)))
    for name in fit.items[0].values:
        assert (log_posterior(name, 1e-6) - log_posterior(name, -1e-6)) / 2e-6 == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(
    ("text", "message"), [("a=normal(1,1)@X", "not in the responses: X"), ("c=beta(2,2)", "c=beta")]
)
def test_a_prior_that_would_do_nothing_is_refused(text, message):
    with pytest.raises(Refusal, match=message):
        irt.calibrate(simulated("2pl")[1], priors=[irt.Prior.parse(text)])


def test_priors_load_without_numba_or_scipy():
    program = "import sys, analysis.irt.calibration.priors; sys.exit(bool({'numba', 'scipy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
