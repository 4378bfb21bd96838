import numpy as np
import pytest

from analysis import assembly, irt
from tests.analysis.assembly.banks import blueprint, catalogue, length
from tests.factories import binary_items

THETA = [-2.5, 0.0, 2.5]
FORM = binary_items(np.linspace(-2.2, 2.2, 40), 1.4, 0.2)


def test_the_eight_revisions_do_what_lord_found():
    revisions = assembly.what_ifs(FORM, THETA, group=FORM.codes[30:], scoring="raw")
    half, easy, fewer, swapped, regrouped, hard_half, easy_half, peaked = revisions.values()
    np.testing.assert_allclose(half, 0.5)
    assert easy[0] > 1.5 > easy[1]
    assert fewer[1] < fewer[2] < 1
    assert swapped[0] > 1 > swapped[1]
    assert regrouped[0] > 1 > regrouped[2]
    assert hard_half[0] < 0.05 < hard_half[2] < 1
    # With the hardest items gone, weak candidates guess less, and their raw scores say more.
    assert easy_half[0] > 1 > easy_half[2]
    assert peaked[1] > 1 > max(peaked[0], peaked[2])


def test_a_revision_equals_the_revised_form():
    for scoring in ("pattern", "raw"):
        expected = assembly.relative_efficiency(FORM.select(range(20)), FORM, THETA, scoring=scoring)
        np.testing.assert_allclose(
            assembly.what_ifs(FORM, THETA, scoring=scoring)["7. Remove the hardest half"], expected
        )


def test_rasch_raw_scores_lose_no_information():
    easy, hard = binary_items([-1, -0.5, 0]), binary_items([0, 2])
    by_raw = assembly.relative_efficiency(easy, hard, THETA, scoring="raw")
    np.testing.assert_allclose(by_raw, easy.information(THETA).sum(1) / hard.information(THETA).sum(1))


def test_the_profile_matches_simulated_candidates():
    rng = np.random.default_rng(1)
    p = FORM.expected_scores(rng.normal(0.3, 0.8, 60_000))
    first, second = ((rng.random(p.shape) < p).sum(axis=1) for _ in range(2))
    profile = assembly.profile_form(FORM, cut=-0.2, population=irt.Population.normal(0.3, 0.8))
    assert profile.raw_cut - 1 < FORM.expected_scores([-0.2]).sum() <= profile.raw_cut
    assert profile.pass_rate == pytest.approx((first >= profile.raw_cut).mean(), abs=0.006)
    assert profile.reliability == pytest.approx(np.corrcoef(first, second)[0, 1], abs=0.006)


def test_suggestions_keep_to_the_blueprint():
    bank = catalogue(60, level=lambda at: at % 3, enemies=[("I0002", "I0004")])
    rules = blueprint(length(3), ("Levels", "count", "", 1, 1, "level"), ("Out", "exclude", "item = I0007"))
    specification, form = assembly.Specification(rules, bank), ["I0001", "I0002", "I0003"]
    found = assembly.suggest_replacements(specification, form, "I0001", limit=18)
    fitting = {bank.codes[at] for at in range(9, 60, 3)}
    assert {each.item for each in found[:17]} == fitting
    assert [bool(each.breaks) for each in found] == [False] * 17 + [True]
    curves = bank.items.information(range(-3, 4))
    assert found[0].item == min(fitting, key=lambda code: ((curves[:, bank.positions[code]] - curves[:, 0]) ** 2).sum())
    added = assembly.suggest_additions(specification, form[1:], bank.codes, limit=1)
    assert added == [
        assembly.Suggestion(max(fitting | {"I0001"}, key=lambda code: curves[3, bank.positions[code]]), [])
    ]
