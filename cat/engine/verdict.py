"""Judges each criterion for each pair of pools, from Monte Carlo intervals of their differences."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from analysis.irt.arrays import Flags
from cat.engine.criteria import Measure

Verdict = Literal["comparable", "not comparable", "undecided"]

ERROR_RATE = 0.05
# A point is simulated further if it adds at least this share of what the noisiest point adds to a doubtful value.
_WORTH_DOUBLING = 0.1


@dataclass(frozen=True)
class Check:
    """One criterion for one pair of pools, shown where it is furthest from passing.

    `difference` is the second pool less the first, and `margin` is half its 95% interval. `place` is the true
    ability or the score at which it was found, and NaN for an overall criterion.
    """

    criterion: str
    first: str
    second: str
    verdict: Verdict
    difference: float
    margin: float
    tolerance: float
    place: float


def judge(
    pools: Mapping[str, Mapping[str, Measure]], tolerances: Mapping[str, float], *, replications: int, looks: int
) -> list[tuple[Check, Flags]]:
    """Each check, with the grid points at which more tests would lessen its doubt.

    A check passes when all of its 95% intervals lie inside the tolerance. It fails when one lies outside even after
    Bonferroni's correction for every value, pair and look. `replications` is the fewest at any point.
    """
    pairs = list(combinations(pools, 2))
    if not pairs:
        return []
    comparisons = len(pairs) * looks * sum(len(measure.values) for measure in pools[pairs[0][0]].values())
    usual, corrected = stdtrit(replications - 1, 1 - ERROR_RATE / 2 / np.array([1, comparisons]))

    def check(criterion: str, first: str, second: str, tolerance: float) -> tuple[Check, Flags]:
        one, other = pools[first][criterion], pools[second][criterion]
        difference, variance = other.values - one.values, one.variance + other.variance
        error = np.sqrt(variance.sum(axis=0))
        at_most, at_least = np.abs(difference) + usual * error, np.abs(difference) - corrected * error
        doubtful = variance[:, ~(at_most <= tolerance)]
        fails = at_least.max() > tolerance
        verdict: Verdict = "not comparable" if fails else "undecided" if doubtful.size else "comparable"
        worst = (at_least if fails else at_most).argmax()
        found = difference[worst], usual * error[worst], tolerance, one.places[worst]
        noisy = (doubtful >= _WORTH_DOUBLING * doubtful.max(axis=0)).any(axis=1)
        return Check(criterion, first, second, verdict, *map(float, found)), noisy

    return [check(criterion, *pair, tolerance) for criterion, tolerance in tolerances.items() for pair in pairs]


def overall_verdict(checks: list[Check], *, all_sound: bool) -> Verdict:
    verdicts = {check.verdict for check in checks}
    if not all_sound or "not comparable" in verdicts:
        return "not comparable"
    return "undecided" if "undecided" in verdicts else "comparable"
