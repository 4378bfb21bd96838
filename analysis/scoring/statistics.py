"""What a scoring run keeps about the group as a whole. Nothing here identifies a candidate."""

from collections import Counter
from typing import Any

import numpy as np

from analysis import irt
from analysis.irt.arrays import Floats
from analysis.irt.scoring.methods import BAYESIAN_ESTIMATORS
from analysis.irt.scoring.precision import Classification
from analysis.irt.scoring.score_tables import fit_population
from analysis.irt.scoring.subscores import Subscore
from analysis.scoring.candidates import SittingScores
from analysis.scoring.fixed_form import FixedForm
from analysis.scoring.reporting import Standard
from itembank.models import ConversionTable

BINS = 30


def group_statistics(
    scores: SittingScores,
    estimator: str,
    fixed: FixedForm | None,
    table: ConversionTable | None,
    standard: Standard | None,
) -> dict[str, Any]:
    placed = np.isfinite(scores.abilities.theta)
    if not placed.any():
        return {}
    theta, se = scores.abilities.theta[placed], scores.abilities.se[placed]
    counts, edges = np.histogram(theta, BINS)
    with np.errstate(invalid="ignore"):
        mean_errors = np.histogram(theta, edges, weights=se)[0] / counts
    found: dict[str, Any] = {
        "mean": theta.mean(),
        "sd": theta.std(),
        "reliability": irt.empirical_reliability(scores.abilities, shrunken=estimator in BAYESIAN_ESTIMATORS),
        "histogram": {"theta": (edges[1:] + edges[:-1]) / 2, "candidates": counts, "se": mean_errors},
        "subscores": [_area(area, subscore, scores.abilities.theta) for area, subscore in scores.subscores.items()],
    }
    if table:
        raw_cut = table.run.result["raw_cut"]
        found["raw_scores"] = {"candidates": irt.tally(scores.raw[placed], len(table.rows) - 1), "cut": raw_cut}
    population = None
    if fixed and fixed.is_calibrated:
        raw = irt.tally(scores.raw[placed], fixed.items.category_scores.max(axis=1).sum())
        population = irt.Population.normal(*fit_population(fixed.items, raw))
        found["marginal_reliability"] = irt.marginal_reliability(fixed.items, population)
    if standard is None:
        return found

    def classify(cuts: list[float]) -> dict[str, float]:
        if not (fixed and table and population):
            return _rates(irt.classify_estimates(scores.abilities, cuts))
        ladder = irt.performance_levels([row["theta"] for row in table.rows], cuts)
        raw_cuts = np.searchsorted(ladder, np.arange(1, len(cuts) + 1)).tolist()
        return _rates(irt.classify_raw_scores(fixed.items, raw_cuts, cuts, population))

    found |= {"pass_rate": standard.passes(theta).mean(), "decisions": classify([standard.cut])}
    if standard.reporting.levels:
        at_level = Counter(standard.levels(theta))
        found["levels"] = [(name, at_level[name], at_level[name] / len(theta)) for name in standard.level_names]
        found["level_decisions"] = classify([level.cut for level in standard.reporting.levels])
    return found


def _rates(found: Classification) -> dict[str, float]:
    names = ("accuracy", "consistency", "kappa", "placed_too_high", "placed_too_low")
    return {name: getattr(found, name) for name in names}


def _area(area: str, subscore: Subscore, total: Floats) -> dict[str, Any]:
    scored = subscore.possible > 0
    theta, total = subscore.abilities.theta[scored], total[scored]
    varies = scored.any() and np.ptp(theta) > 0 and np.ptp(total) > 0
    return {
        "area": area,
        "points": subscore.possible.max(),
        "share": subscore.raw.sum() / subscore.possible.sum() if scored.any() else None,
        "reliability": irt.empirical_reliability(subscore.abilities, shrunken=False),
        "correlation": np.corrcoef(theta, total)[0, 1] if varies else None,
    }
