import numpy as np
import pytest

from analysis import irt
from itembank.errors import Refusal
from tests.analysis.irt.linking.forms import binary_items, mixed_items, rasch_items, responses


@pytest.mark.parametrize("design", ["common-persons", "equivalent-groups"])
def test_a_short_and_a_long_test_are_linked_without_bias_and_with_honest_errors(design):
    rng = np.random.default_rng(0)
    long, short = binary_items(40), mixed_items()
    z = []
    for _ in range(40):
        theta = rng.normal(0.3, 1.1, 600)
        other = theta if design == "common-persons" else rng.normal(0.3, 1.1, 500)
        link = irt.link_groups(
            short.rescaled(0.8, 0.4), responses(short, other, rng), long, responses(long, theta, rng), design=design
        )
        z.append([(link.slope - 1.25) / link.slope_error, (link.intercept + 0.5) / link.intercept_error])
    assert np.mean(z, axis=0) == pytest.approx([0, 0], abs=0.45)
    assert np.std(z, axis=0) == pytest.approx([1, 1], abs=0.3)


def test_only_candidates_on_both_tests_count_and_a_rasch_scale_keeps_its_unit():
    rng = np.random.default_rng(1)
    items, theta = rasch_items(np.linspace(-2, 2, 30)), np.sort(rng.normal(size=3000))
    first, second = responses(items, theta, rng), responses(items, theta, rng)
    second[:1500] = -1
    link = irt.link_groups(items.rescaled(1, -0.7), second, items, first, design="common-persons")
    assert link.slope == 1
    assert link.intercept == pytest.approx(0.7, abs=3 * link.intercept_error)


@pytest.mark.parametrize(
    ("rows", "design", "message"),
    [
        ((10, 10), "single-group", "at least 30"),
        ((40, 50), "single-group", "same rows"),
        ((40, 50), "equivalent-groups", "vary too little"),
        ((40, 40), "anchors", "must be one of"),
    ],
)
def test_refusals_name_the_cause(rows, design, message):
    items = binary_items(4)
    new, base = (np.tile([1, 0, 1, 0], (count, 1)) for count in rows)
    with pytest.raises(Refusal, match=message):
        irt.link_groups(items, new, items, base, design=design)
