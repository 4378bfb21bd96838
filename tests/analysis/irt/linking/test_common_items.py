import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from analysis import irt
from analysis.irt.linking.methods import METHODS, SCALE_METHODS
from itembank.errors import Refusal
from tests import reference
from tests.analysis.irt.linking.forms import binary_items, mixed_items, moved, rasch_items, resampled

CASES = {
    "act": ("kolen-brennan", "form-x", "form-y", ["linking"], {}),
    "act-without-v27": ("kolen-brennan", "form-x", "form-y", ["linking_without_V27"], {"exclude": ["V27"]}),
    "act-uniform": (
        "kolen-brennan",
        "form-x",
        "form-y",
        ["linking_uniform_weights"],
        {"population": irt.Population.weighted(np.linspace(-4, 4, 41), np.ones(41))},
    ),
    "naep": ("naep/link", "new", "base", ["linking"], {}),
    "hambleton": ("hambleton", "test-x", "test-y", ["tables_10_5_10_6", "linking"], {}),
    "credential-2pl": ("credential", "expected-autumn-2pl", "expected-spring-2pl", ["split", "2pl", "linking"], {}),
    "credential-rasch": (
        "credential",
        "expected-autumn-rasch",
        "expected-spring-rasch",
        ["split", "rasch", "linking"],
        {},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_constants_match_plink(case):
    folder, new, base, keys, options = CASES[case]
    expected = reference.expected(folder)
    for key in keys:
        expected = expected[key]
    new, base = reference.items(f"{folder}/{new}.csv"), reference.items(f"{folder}/{base}.csv")
    for method, constants in expected.items():
        link = irt.link(new, base, method=method.replace("_", "-"), **options)
        assert (link.slope, link.intercept) == pytest.approx((constants["A"], constants["B"]), abs=1e-4), method
        assert link.slope_error is None


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("slope", "intercept"), [(1.3, -0.4), (0.4, 2.5), (3.0, -3.0)])
def test_every_method_undoes_a_change_of_scale_in_mixed_formats(method, slope, intercept):
    base = mixed_items()
    link = irt.link(base.rescaled(1 / slope, -intercept / slope), base, method)
    assert (link.slope, link.intercept) == pytest.approx((slope, intercept), abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_a_rasch_scale_keeps_its_unit(method):
    base = rasch_items(np.linspace(-2, 2, 9))
    link = irt.link(rasch_items(1.2 * base.b - 0.5), base, method)
    assert link.slope == 1
    assert link.slope_error == 0
    assert link.intercept == pytest.approx(0.5, abs=0.06)
    assert {item.model for item in link.apply(base)} == {"rasch"}


@pytest.mark.parametrize("method", [method for method in SCALE_METHODS if method not in ("haebara", "stocking-lord")])
def test_symmetric_methods_give_the_inverse_when_the_forms_change_places(method):
    rng = np.random.default_rng(1)
    base, new = resampled(binary_items(25), rng), resampled(binary_items(25).rescaled(0.8, 0.3), rng)
    there, back = irt.link(new, base, method), irt.link(base, new, method).inverse()
    assert (there.slope, there.intercept) == pytest.approx((back.slope, back.intercept), abs=1e-6)
    assert np.array(there.covariance) == pytest.approx(np.array(back.covariance), rel=1e-2, abs=1e-6)


def test_robust_weights_are_the_inverse_of_the_larger_variance():
    rng = np.random.default_rng(2)
    new, base = resampled(binary_items(15), rng), resampled(binary_items(15).rescaled(1.2, 0.3), rng)
    weights = 1 / np.maximum(new.errors("b"), base.errors("b")) ** 2
    slope = np.sqrt(np.cov(base.b, aweights=weights) / np.cov(new.b, aweights=weights))
    link = irt.link(new, base, "robust-mean-sigma")
    assert link.slope == pytest.approx(slope)
    assert link.intercept == pytest.approx(np.average(base.b - slope * new.b, weights=weights))


def test_tukey_weights_ignore_an_outlier():
    base = binary_items(15)
    new = moved(base, {"I3": 2})
    link = irt.link(new, base, "iterative-mean-sigma")
    assert (link.slope, link.intercept) == pytest.approx((1, 0), abs=1e-6)


def test_standard_errors_match_the_spread_over_samples():
    rng = np.random.default_rng(3)
    base = irt.Items([*binary_items(20), *mixed_items()])
    new = base.rescaled(0.8, 0.4)
    samples = [irt.compare_links(resampled(new, rng), resampled(base, rng)) for _ in range(40)]
    for method in METHODS:
        links = [sample[method] for sample in samples]
        z = np.array([((k.slope - 1.25) / k.slope_error, (k.intercept + 0.5) / k.intercept_error) for k in links])
        assert np.sqrt((z**2).mean()) == pytest.approx(1, abs=0.3), method


@pytest.mark.parametrize("method", ["mean-mean", "mean-sigma", "regression", "haebara", "stocking-lord-symmetric"])
def test_standard_errors_match_brute_force_derivatives(method):
    base = binary_items(5)
    new = base.rescaled(0.8, 0.4)
    exact_base = irt.Items(replace(item, errors={}) for item in base)
    link = irt.link(new, exact_base, method)
    covariance = np.zeros((2, 2))
    for item in new:
        shifts = []
        for name in "ab":
            nudged = replace(item, values={**item.values, name: item.values[name] + 1e-3 * item.errors[name]})
            other = irt.link(irt.Items(nudged if each is item else each for each in new), exact_base, method)
            shifts.append([1e3 * (other.slope - link.slope), 1e3 * (other.intercept - link.intercept)])
        r = item.correlation("a", "b")
        covariance += np.array(shifts).T @ [[1, r], [r, 1]] @ shifts
    assert np.array(link.covariance) == pytest.approx(covariance, rel=1e-2, abs=1e-6)


def test_an_item_whose_categories_differ_is_left_out_and_named():
    base = mixed_items()
    shorter = irt.Item("gpcm", "gpcm", {"a": 1.0, "b1": 0.0, "b2": 1.0})
    link = irt.link(irt.Items(shorter if item.code == "gpcm" else item for item in base), base)
    assert "gpcm" not in link.anchors
    assert "gpcm" in link.notes[0]


@pytest.mark.parametrize(
    ("new", "options", "message"),
    [
        (mixed_items(), {}, "no common item"),
        (binary_items(3), {"method": "guess"}, "must be one of"),
        (binary_items(3), {"exclude": ["other"]}, "not common items"),
        (binary_items(1), {"exclude": ["I0"]}, "nothing to link"),
        (binary_items(1), {"method": "mean-sigma"}, "at least two anchors"),
        (binary_items(3).rescaled(-1, 0), {"method": "mean-mean"}, "opposite directions"),
        (binary_items(3).rescaled(-1, 0), {}, "too unlike"),
        (binary_items(3).rescaled(1, np.nan), {}, "not numbers"),
    ],
)
def test_refusals_name_the_cause(new, options, message):
    with pytest.raises(Refusal, match=message):
        irt.link(new, binary_items(3), **options)


def test_method_names_load_neither_numba_nor_scipy():
    code = "import sys, analysis.irt.linking.methods; assert not {'numba', 'scipy'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
