from collections import Counter

import numpy as np
import pytest

from analysis import irt
from benchmarks.planted import adaptive, fixed_form
from itembank.errors import Refusal
from itembank.plain import content_hash

DESIGNS = {
    "fixed form": lambda rng, faults: fixed_form(rng, 3000, 50, faults=faults),
    "booklets": lambda rng, faults: fixed_form(rng, 8000, 90, faults=faults, booklets=6),
    "adaptive rasch": lambda rng, faults: adaptive(rng, 6000, "rasch", faults=faults),
    "adaptive 2pl": lambda rng, faults: adaptive(rng, 6000, "2pl", faults=faults),
}


def items_with(analysis, *kinds):
    return {finding.item for finding in analysis.findings if finding.kind in kinds}


@pytest.mark.parametrize("design", DESIGNS)
def test_planted_faults_are_found(design):
    planted = DESIGNS[design](np.random.default_rng(0), 2)
    analysis = planted.analyse()
    assert {(f.item, f.option) for f in analysis.findings if f.kind == "key"} == {(c, "A") for c in planted.miskeyed}
    assert items_with(analysis, "large-dif", "moderate-dif") >= set(planted.biased)
    assert {finding.item for finding in analysis.findings[:2]} == set(planted.miskeyed)


@pytest.mark.parametrize("design", DESIGNS)
def test_clean_data_raises_few_flags(design):
    planted = DESIGNS[design](np.random.default_rng(1), 0)
    kinds = Counter(finding.kind for finding in planted.analyse().findings if finding.kind not in ("hard", "easy"))
    assert kinds.total() <= 0.03 * len(planted.codes)
    assert not kinds["key"]


def test_scored_adaptive_items_are_judged_by_their_curves_and_not_classically():
    planted = adaptive(np.random.default_rng(0), 3000, "rasch", faults=0)
    busiest = (planted.scores[:, :200] >= 0).sum(axis=0).argmax()
    planted.scores[::2, busiest] = np.minimum(planted.scores[::2, busiest], 0)
    analysis = planted.analyse()
    assert items_with(analysis, "misfit") == {planted.codes[busiest]}
    assert all(code[0] == "P" for code in items_with(analysis, "hard", "easy", "low-discrimination", "mean-square"))
    assert np.isnan(analysis.classical.alpha)


def test_each_large_focal_group_is_compared_apart():
    planted = fixed_form(np.random.default_rng(0), 4000, 30)
    groups = planted.groups.copy()
    groups[np.flatnonzero(groups == "reference")[:900]] = "third"
    groups[:10] = "few"
    comparisons = irt.analyse_items(planted.scores, groups=groups, reference="reference").comparisons
    assert [each.matched.focal for each in comparisons] == ["not reference", "focal", "third"]
    assert [bool(each.matched.flagged[0]) for each in comparisons[1:]] == [True, False]


def test_a_reversed_item_without_options_is_flagged():
    scores = fixed_form(np.random.default_rng(0), 500, 12, "gpcm", faults=0).scores
    scores[:, 5] = 3 - scores[:, 5]
    assert items_with(irt.analyse_items(scores), "negative-discrimination") == {"6"}


def test_results_do_not_depend_on_threads(monkeypatch):
    planted, hashes = fixed_form(np.random.default_rng(0), 9000, 12), set()
    for threads in (1, 3):
        monkeypatch.setattr("analysis.irt.compiled.default_threads", lambda threads=threads: threads)
        analysis = planted.analyse()
        hashes.add(content_hash(analysis.findings, analysis.fit.mean_squares, analysis.fit.q3, analysis.fit.residuals))
    assert len(hashes) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_degenerate_data_gives_an_analysis_with_no_numerical_warning(seed):
    rng = np.random.default_rng(seed)
    shape = rng.choice([1, 2, 3, 40, 120]), rng.choice([1, 2, 3, 8])
    scores = rng.binomial(rng.choice([1, 3]), rng.choice([0, 0.02, 0.5, 0.5, 1], shape[1]), shape)
    scores[rng.random(shape) < rng.choice([0, 0.5])] = -1
    scores[0, 0] = 0
    groups = {"groups": np.arange(shape[0]) % 2, "reference": 0, "purify": True} if shape[0] > 1 else {}
    analysis = irt.analyse_items(scores, choices=scores, scored=rng.random(shape[1]) < 0.8, **groups)
    assert analysis.classical.responses.tolist() == (scores >= 0).sum(axis=0).tolist()
    assert not (np.abs(analysis.classical.corrected_point_biserial) > 1 + 1e-9).any()


def test_disconnected_booklets_still_get_their_classical_statistics():
    scores = fixed_form(np.random.default_rng(0), 400, 20).scores
    scores[:200, :10] = scores[200:, 10:] = -1
    analysis = irt.analyse_items(scores)
    assert analysis.fit is None
    assert "not connected" in analysis.warnings[0]
    assert len(analysis.classical.booklets) == 2
    with pytest.raises(Refusal, match="not connected"):
        irt.analyse_items(scores, adaptive=True)
