"""Default settings against R's mirt, TAM and sirt."""

import numpy as np
import pytest

from analysis import irt
from benchmarks.simulated import marginal_log_likelihood
from tests import reference


def assert_items_match(fit, name, tolerance=0.002):
    for expected in reference.items(name):
        item = fit.items[expected.code]
        assert item.model == expected.model
        values, wanted = dict(item.values), dict(expected.values)
        if abs(wanted["a"]) < 0.2:
            values["b"], wanted["b"] = values["a"] * values["b"], wanted["a"] * wanted["b"]
        assert values == pytest.approx(wanted, abs=tolerance), item.code
        assert {name: item.errors[name] for name in expected.errors} == pytest.approx(expected.errors, abs=tolerance)


def assert_fit_matches(fit, expected, tolerance=0.002):
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(expected["log_likelihood"], abs=0.01)
    assert fit.free_parameters == expected["free_parameters"]
    for group in fit.groups:
        prefix = "latent" if len(fit.groups) == 1 else group.name
        assert group.mean == pytest.approx(expected[f"{prefix}_mean"], abs=tolerance)
        assert group.variance == pytest.approx(expected[f"{prefix}_variance"], abs=tolerance)


@pytest.mark.parametrize(
    ("folder", "model"),
    [(folder, model) for folder in ("lsat7", "sat12", "credential") for model in ("rasch", "2pl")]
    + [(folder, model) for folder in ("science", "mixed") for model in ("pcm", "gpcm", "grm")],
)
def test_one_group(folder, model):
    codes, scores = reference.scores(f"{folder}/responses.csv")
    fit = irt.calibrate(scores, model, codes=codes)
    assert_fit_matches(fit, reference.expected(folder)[model])
    assert_items_match(fit, f"{folder}/expected-{model}.csv")
    assert set(fit.held_back) == {item.code for item in fit.items if item.values["a"] < 0.2}


@pytest.mark.parametrize(("name", "priors"), [("3pl", []), ("3pl-logitnormal", ["c=logit-normal(-1.4,0.5)"])])
def test_3pl(name, priors):
    codes, scores = reference.scores("sat12/responses.csv")
    fit = irt.calibrate(scores, "3pl", codes=codes, priors=[irt.Prior.parse(prior) for prior in priors])
    expected = reference.expected("sat12")[name]
    assert_fit_matches(fit, expected)
    assert fit.log_prior == pytest.approx(expected["log_prior"], abs=0.01)
    assert_items_match(fit, f"sat12/expected-{name}.csv", 0.02)
    assert not fit.held_back


@pytest.mark.parametrize("keyed", [True, False])
def test_nominal(keyed):
    """mirt stopped short of the maximum on S32: its slopes there have a gradient of 29, and every other item's none."""
    keys = {row["item"]: "ABCDE".index(row["key"]) for row in reference.records("sat12/items.csv")}
    choices = np.array([["ABCDE".find(row[code]) for code in keys] for row in reference.records("sat12/responses.csv")])
    fit = irt.calibrate(choices, "nominal", codes=list(keys), keys=keys if keyed else None)
    columns = {
        name: reference.column("sat12/expected-nominal.csv", name).reshape(32, 5) for name in ("slope", "intercept")
    }
    theirs = irt.Items(
        irt.Item(code, "nominal", {f"{name}{k + 1}": columns[name][row, k] for name in columns for k in range(5)})
        for row, code in enumerate(keys)
    )
    expected = reference.expected("sat12")["nominal"]
    assert marginal_log_likelihood(theirs, choices) == pytest.approx(expected["log_likelihood"], abs=0.01)
    assert marginal_log_likelihood(fit.items, choices) == pytest.approx(fit.log_likelihood, abs=0.01)
    mended = irt.Items([*theirs.select(range(31)), fit.items["S32"]])
    assert fit.log_likelihood > marginal_log_likelihood(mended, choices) > expected["log_likelihood"] + 10
    assert fit.converged
    assert fit.free_parameters == expected["free_parameters"]
    assert fit.items["S02"].numbered("score") == ([0, 0, 0, 1, 0] if keyed else [])
    assert list(fit.held_back) == ["S11"]  # one candidate, the weakest, chose its last option

    held = irt.calibrate(choices, "nominal", codes=list(keys), anchors=theirs.select(["S11", "S32"]))
    assert held.log_likelihood == pytest.approx(expected["log_likelihood"], abs=0.01)
    for item in theirs:
        assert held.items[item.code].values == pytest.approx(item.values, abs=0.05)


@pytest.mark.parametrize("model", ["rasch", "2pl"])
class TestSplitCredential:
    @pytest.mark.parametrize("season", ["spring", "autumn"])
    def test_separate(self, model, season):
        codes, scores = reference.scores(f"credential/{season}.csv")
        fit = irt.calibrate(scores, model, codes=codes, standard_errors=False)
        assert_fit_matches(fit, reference.expected("credential")["split"][model][season])
        assert_items_match(fit, f"credential/expected-{season}-{model}.csv")

    def test_concurrent(self, model):
        seasons = {season: reference.scores(f"credential/{season}.csv") for season in ("spring", "autumn")}
        codes = sorted({code for own, _ in seasons.values() for code in own})
        groups = np.repeat(list(seasons), 818)
        scores = np.full((len(groups), len(codes)), -1)
        for season, (own, matrix) in seasons.items():
            scores[np.ix_(groups == season, np.searchsorted(codes, own))] = matrix
        fit = irt.calibrate(scores, model, codes=codes, groups=groups)
        assert_fit_matches(fit, reference.expected("credential")["split"][model]["concurrent"])
        assert_items_match(fit, f"credential/expected-concurrent-{model}.csv")
        assert fit.design.common_items.tolist() == [[105, 40], [40, 105]]
        assert not fit.warnings

    def test_fixed_anchor(self, model):
        codes, scores = reference.scores("credential/autumn.csv")
        spring = reference.items(f"credential/expected-spring-{model}.csv")
        anchors = spring.select(code for code in codes if code in spring)
        fit = irt.calibrate(scores, model, codes=codes, anchors=anchors)
        assert_fit_matches(fit, reference.expected("credential")["split"][model]["fixed_anchor"])
        assert_items_match(fit, f"credential/expected-fixed-anchor-{model}.csv")
        assert all(fit.items[anchor.code].values == anchor.values for anchor in anchors)
