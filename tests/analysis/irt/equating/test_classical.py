import numpy as np
import pytest

from analysis import irt
from analysis.irt.equating import linear
from analysis.irt.equating.methods import ANCHOR_METHODS, GROUP_METHODS, PERCENTILE_METHODS
from analysis.irt.equating.smoothing import LogLinear
from itembank.errors import Refusal
from tests import reference
from tests.analysis.irt.scoring.examples import make_items, respond

ACT, NEAT = "kolen-brennan/act-math", "kolen-brennan/neat"
NEW, BASE, ANCHOR = (make_items(["rasch"] * n, seed=n, shift=shift) for n, shift in [(30, 0.3), (31, 0), (20, 0)])


def act():
    return irt.EquatingDesign.random_groups(*(reference.column(f"{ACT}/frequencies.csv", f"count_{f}") for f in "xy"))


def neat():
    tables = np.zeros((2, 37, 13))
    for table, form in zip(tables, "xy", strict=True):
        for row in reference.records(f"{NEAT}/frequencies-{form}.csv"):
            table[int(row["score"]), int(row["anchor"])] = int(row["count"])
    return irt.EquatingDesign.anchor_groups(*tables)


def totals(theta, seed, *forms):
    return [respond(form, theta, seed + number).sum(axis=1) for number, form in enumerate(forms)]


@pytest.mark.parametrize(
    ("heading", "method", "degree"),
    [
        ("mean", "mean", None),
        ("linear", "linear", None),
        ("equipercentile", "equipercentile", None),
        ("loglinear_3", "equipercentile", 3),
        ("loglinear_6", "equipercentile", 6),
    ],
)
def test_random_groups_match_equate(heading, method, degree):
    found = irt.equate_classically(act(), method, degree=degree).equivalents
    np.testing.assert_allclose(found, reference.column(f"{ACT}/expected.csv", heading), atol=0.002)


@pytest.mark.parametrize(
    ("heading", "method", "weight"),
    [
        *(
            (f"{method.replace('-', '_')}_{suffix}", method, weight)
            for method in ("tucker", "levine", "frequency-estimation")
            for suffix, weight in (("w1", 1), ("w05", 0.5))
        ),
        ("levine_true", "levine-true", None),
        ("chained_linear", "chained-linear", None),
        ("chained_equipercentile", "chained-equipercentile", None),
    ],
)
def test_anchor_designs_match_equate(heading, method, weight):
    found = irt.equate_classically(neat(), method, weight=weight).equivalents
    np.testing.assert_allclose(found, reference.column(f"{NEAT}/expected.csv", heading), atol=0.002)


def test_errors_match_equate_and_the_bootstrap_agrees_with_them():
    expected = reference.column(f"{ACT}/expected.csv", "se_equipercentile")
    np.testing.assert_allclose(irt.equate_classically(act(), "equipercentile").errors, expected, atol=0.002)
    first, again = (irt.equate_classically(act(), "equipercentile", replications=400).errors for _ in range(2))
    np.testing.assert_array_equal(first, again)
    assert np.mean(first[5:] / expected[5:]) == pytest.approx(1, abs=0.05)


def test_smoothing_matches_equate():
    design = act()
    fitted = LogLinear(design.new, design.possible(design.new), 6).fitted[:, 0]
    np.testing.assert_allclose(fitted, reference.column(f"{ACT}/expected-smoothed-6.csv", "count_x"), atol=0.002)


def test_two_way_smoothing_keeps_moments_and_leaves_impossible_cells_empty():
    design = neat()
    fitted = LogLinear(design.new, design.possible(design.new), 4).fitted
    assert linear.moments(fitted) == pytest.approx(linear.moments(design.new), rel=1e-5)
    assert fitted.sum(axis=0) @ np.arange(13) ** 4 == pytest.approx(design.new.sum(axis=0) @ np.arange(13) ** 4, 1e-5)
    assert fitted[3, 4] == fitted[36, 11] == 0


@pytest.mark.parametrize("method", [method for method in ANCHOR_METHODS if method != "identity"])
def test_an_external_anchor_recovers_the_true_equating(method):
    rng = np.random.default_rng(0)
    new = irt.tally(totals(rng.normal(0.1, 1, 8000), 1, NEW, ANCHOR), [30, 20])
    base = irt.tally(totals(rng.normal(0, 1, 8000), 5, BASE, ANCHOR), [31, 20])
    design = irt.EquatingDesign.anchor_groups(new, base, internal=False)
    found = irt.equate_classically(design, method, degree=6 if method in PERCENTILE_METHODS else None).equivalents
    assert found[10:18] == pytest.approx(irt.equate(NEW, BASE, "observed-score").equivalents[10:18], abs=0.5)


@pytest.mark.parametrize("method", ["tucker", "levine", "chained-equipercentile", "frequency-estimation"])
def test_a_round_trip_changes_nothing(method):
    forward = irt.equate_classically(neat(), method).equivalents
    returned = irt.equate_classically(neat().reversed(), method, at=forward).equivalents
    assert irt.check_symmetry(forward, returned)[2:] == pytest.approx(0, abs=1e-6)


def test_a_single_group_resamples_pairs_and_so_has_smaller_errors():
    pairs = irt.tally(totals(np.random.default_rng(0).normal(size=1000), 1, NEW, BASE), [30, 31])
    single = irt.equate_classically(irt.EquatingDesign.single_group(pairs), "mean", replications=500)
    differences = np.subtract.outer(np.arange(31), np.arange(32)).ravel()
    assert single.errors[0] == pytest.approx(np.repeat(differences, pairs.ravel().astype(int)).std() / 1000**0.5, 0.1)


def test_the_circle_arc_passes_through_its_three_points():
    design = irt.EquatingDesign.random_groups(irt.tally([8, 12], 20), irt.tally([11, 13], 20))
    arc = irt.equate_classically(design, "circle-arc").equivalents
    assert arc[[0, 10, 20]] == pytest.approx([0, 12, 20])
    assert np.hypot(np.arange(21) - 10, arc - np.arange(21) + 24) == pytest.approx(26)


@pytest.mark.parametrize("seed", range(10))
def test_tiny_samples_give_a_table_that_never_falls_or_a_refusal(seed):
    rng = np.random.default_rng(seed)
    tables = []
    for form, maximum in ((NEW, 50), (BASE, 51)):
        own, anchor = totals(rng.normal(size=2 + seed * 2), seed, form, ANCHOR)
        tables.append(irt.tally([own + anchor, anchor], [maximum, 20]))
    anchored = irt.EquatingDesign.anchor_groups(*tables)
    random = irt.EquatingDesign.random_groups(*(table.sum(axis=1) for table in tables))
    for design, methods in ((anchored, ANCHOR_METHODS), (random, GROUP_METHODS)):
        for method in methods:
            for degree in (None, 4) if method in PERCENTILE_METHODS else (None,):
                try:
                    found = irt.equate_classically(design, method, degree=degree, replications=3)
                except Refusal:
                    assert method not in PERCENTILE_METHODS
                    continue
                assert (np.diff(found.equivalents) >= -1e-6).all(), (method, degree)


def test_refusals():
    flat = irt.EquatingDesign.random_groups([0, 5, 0], [1, 2, 2])
    for call, message in [
        (lambda: irt.equate_classically(flat, "tucker"), "With random groups"),
        (lambda: irt.equate_classically(flat, "linear"), "scores that vary"),
        (lambda: irt.equate_classically(flat, "mean", degree=3), "Presmoothing"),
        (lambda: irt.equate_classically(flat, "mean", replications=10**7), "20,000"),
        (lambda: irt.EquatingDesign.random_groups([0, 0], [1, 1]), "at least two"),
        (lambda: irt.EquatingDesign.anchor_groups(np.ones((4, 2)), np.ones((4, 2))), "impossible"),
        (lambda: irt.tally([3], 2), "from 0 to its maximum"),
    ]:
        with pytest.raises(Refusal, match=message):
            call()
