from dataclasses import replace

import numpy as np
import pytest

from analysis import irt
from itembank.errors import Refusal
from tests.analysis.irt.linking.forms import binary_items, mixed_items, rasch_items, resampled

SCALES = {"grade 3": (0.9, -1.0), "grade 4": (1.0, 0.0), "grade 5": (1.1, 0.8), "grade 6": (1.3, 1.5)}


def levels():
    """Each level shares items with its neighbours alone."""
    truth = irt.Items([*binary_items(15), *mixed_items(), *list(binary_items(45))[15:]])
    return truth, {
        name: truth.select(range(10 * level, 10 * level + 20)).rescaled(1 / slope, -intercept / slope)
        for level, (name, (slope, intercept)) in enumerate(SCALES.items())
    }


def test_a_vertical_chain_is_recovered_from_a_middle_level():
    truth, forms = levels()
    joint = irt.link_forms(forms, "grade 4")
    for name, constants in SCALES.items():
        assert (joint.links[name].slope, joint.links[name].intercept) == pytest.approx(constants)
    for item in truth:
        assert joint.items[item.code].values == pytest.approx(item.values)


def test_errors_match_the_spread_over_samples():
    rng, (_, forms) = np.random.default_rng(0), levels()
    links = [
        irt.link_forms({name: resampled(items, rng) for name, items in forms.items()}, "grade 4").links["grade 6"]
        for _ in range(60)
    ]
    assert np.std([link.slope for link in links]) == pytest.approx(links[0].slope_error, rel=0.25)
    assert np.std([link.intercept for link in links]) == pytest.approx(links[0].intercept_error, rel=0.25)


def test_a_rasch_chain_equals_its_pairwise_links_in_turn():
    rng = np.random.default_rng(1)
    forms = {str(t): rasch_items(rng.normal(size=10), first=5 * t) for t in range(3)}
    chained = irt.link(forms["2"], forms["1"], "mean-mean").then(irt.link(forms["1"], forms["0"], "mean-mean"))
    joint = irt.link_forms(forms, "0").links["2"]
    assert (joint.slope, joint.intercept) == (1, pytest.approx(chained.intercept))
    assert joint.intercept_error == pytest.approx(chained.intercept_error)


def test_forms_that_nothing_connects_are_named():
    forms = {"a": rasch_items([0, 1]), "b": rasch_items([0, 1], first=1), "c": rasch_items([0, 1], first=7)}
    with pytest.raises(Refusal, match=r"to a: c\."):
        irt.link_forms(forms, "a")
    with pytest.raises(Refusal, match=r"to a: b, c\."):
        irt.link_forms(forms, "a", exclude=["I1"])


def test_an_average_weighs_each_estimate_by_its_responses():
    old, new = replace(rasch_items([0], 0.1)[0], responses=300), replace(rasch_items([1], 0.2)[0], responses=100)
    (item,) = irt.average_items([irt.Items([old]), irt.Items([new])])
    assert (item.values, item.responses) == ({"a": 1, "b": 0.25, "c": 0}, 400)
    assert item.errors["b"] == pytest.approx(np.hypot(0.075, 0.05))
