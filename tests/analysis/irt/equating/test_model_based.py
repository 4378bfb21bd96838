import numpy as np
import pytest

from analysis import irt
from itembank.errors import Refusal
from tests import reference
from tests.analysis.irt.scoring.examples import make_items

METHODS = ("true-score", "observed-score")
MIXED = ["3pl", "2pl", "gpcm", "grm"] * 6


def assert_tables_match(new, base, name, population=None):
    true = irt.equate(new, base, method="true-score")
    np.testing.assert_allclose(true.equivalents, reference.column(name, "true_score"), atol=0.001)
    np.testing.assert_allclose(true.theta, reference.column(name, "theta"), atol=0.001)
    observed = irt.equate(new, base, method="observed-score", population=population).equivalents
    np.testing.assert_allclose(observed, reference.column(name, "observed_score_equate"), atol=0.001)
    np.testing.assert_allclose(observed[1:], reference.column(name, "observed_score")[1:], atol=0.001)


@pytest.mark.parametrize("book", [False, True])
def test_matches_plink_on_the_act_forms(book):
    constants = reference.expected("kolen-brennan")["conversion_book" if book else "conversion"]
    new = reference.items("kolen-brennan/form-x.csv").rescaled(constants["A"], constants["B"])
    weights = [reference.column("kolen-brennan/weights-book.csv", heading) for heading in ("theta", "weight")]
    name = f"kolen-brennan/expected-conversion{'-book' * book}.csv"
    population = irt.Population.weighted(*weights) if book else None
    assert_tables_match(new, reference.items("kolen-brennan/form-y.csv"), name, population)


def test_matches_plink_on_mixed_format_naep_forms():
    constants = reference.expected("naep/link")["linking"]["stocking_lord"]
    new = reference.items("naep/link/new.csv").rescaled(constants["A"], constants["B"])
    assert_tables_match(new, reference.items("naep/link/base.csv"), "naep/link/expected-conversion.csv")


def test_score_distributions_match_hambleton_and_swaminathan():
    items = reference.items("hambleton/parameters-10-2.csv")
    for row in reference.records("hambleton/expected-10-3.csv"):
        found = irt.score_distribution(items, [float(row["theta"])])[0, int(row["score"])]
        assert found == pytest.approx(float(row["recomputed"]), abs=1e-5)
    marginal = [float(r["recomputed"]) for r in reference.records("hambleton/expected-10-4.csv") if r["theta"] == "all"]
    assert [5, 15, 30, 40, 10] @ irt.score_distribution(items, range(-2, 3)) == pytest.approx(marginal, abs=1e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("models", [MIXED, ["3pl"] * 300, ["rasch"]])
def test_a_form_equated_to_itself_is_unchanged_even_in_the_far_tails(models, method):
    items = make_items(models, shift=1.0)
    equivalents = irt.equate(items, items, method).equivalents
    np.testing.assert_allclose(equivalents, np.arange(len(equivalents)), atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(4))
def test_tables_rise_and_stay_in_range_with_weak_and_negative_slopes(method, seed):
    odd = [irt.Item(f"N{a}", "2pl", {"a": a, "b": 0.5 / a, "c": 0.0}) for a in (-0.3, -0.02, 0.01)]
    new, base = irt.Items([*make_items(MIXED, seed), *odd[:2]]), irt.Items([*make_items(MIXED, 9), *odd[1:]])
    equivalents = irt.equate(new, base, method).equivalents
    assert (np.diff(equivalents) > 0).all()
    assert -0.5 <= equivalents[0] < equivalents[-1] <= 50.5


def test_a_score_exactly_at_chance_has_no_theta():
    new, base = (irt.Items(irt.Item(f"I{i}", "3pl", {"a": 1, "b": 0, "c": c}) for i in range(10)) for c in (0.2, 0.3))
    table = irt.equate(new, base)
    assert table.equivalents[:3] == pytest.approx([0, 1.5, 3])
    assert np.isnan(table.theta[:3]).all()


def test_checks_pass_parallel_forms_and_expose_unequal_ones():
    base, theta = make_items(["rasch"] * 40), np.linspace(-2, 2, 9)
    parallel, short = make_items(["rasch"] * 40, seed=1), make_items(["rasch"] * 10, seed=1, shift=1.5)
    forward = irt.equate(parallel, base).equivalents
    returned = irt.equate(base, parallel, at=forward).equivalents
    assert irt.check_symmetry(forward, returned) == pytest.approx(0, abs=1e-6)
    assert irt.check_symmetry(forward, returned + 1)[20] == pytest.approx(1, abs=0.1)
    fair = irt.check_equity(forward, parallel, base, theta)
    assert abs(np.array([fair.mean_difference, fair.sd_difference])).max() < 0.2
    assert irt.check_equity(irt.equate(short, base).equivalents, short, base, theta).sd_difference.min() > 1
    found = irt.check_invariance(forward, {"a": forward + 1, "b": forward - 3}, {"a": 300, "b": 100})
    assert found.root_mean_square == pytest.approx(3**0.5)


def test_refusals():
    items = make_items(MIXED)
    backward = irt.Items([irt.Item("B", "2pl", {"a": -1.0, "b": 0.0, "c": 0.0})])
    for arguments, message in [
        ((items, items, "linear"), "one of true-score"),
        ((irt.Items([]), items), "at least one"),
        ((backward, items), "does not rise"),
    ]:
        with pytest.raises(Refusal, match=message):
            irt.equate(*arguments)
