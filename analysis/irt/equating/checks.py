"""The conditions for equating: equity, symmetry and invariance. Differences are in the base form's raw points."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.irt.arrays import Floats
from analysis.irt.items import Items
from analysis.irt.scoring.true_scores import score_moments
from analysis.irt.summed_scores import score_distribution


@dataclass(frozen=True)
class Equity:
    """At each theta, the equated new score's mean (first order) and SD (second order), less the base score's."""

    theta: Floats
    mean_difference: Floats
    sd_difference: Floats


@dataclass(frozen=True)
class Invariance:
    """Each group's own table less the table for all, and their root mean square at each score, by group size."""

    differences: dict[str, Floats]
    root_mean_square: Floats


def check_equity(equivalents: Floats, new: Items, base: Items, theta: Floats) -> Equity:
    """Whether a candidate of a given ability has reason to prefer one form."""
    distribution = score_distribution(new, theta)
    mean = distribution @ equivalents
    variance = (distribution * (equivalents - mean[:, None]) ** 2).sum(axis=1)
    base_mean, base_variance, _ = score_moments(base, theta)
    return Equity(theta, mean - base_mean, np.sqrt(variance) - np.sqrt(base_variance))


def check_symmetry(equivalents: Floats, returned: Floats) -> Floats:
    """What a round trip changes. `returned` is the base form equated to the new one, `at` the equivalents."""
    return np.interp(returned, np.arange(len(equivalents)), equivalents) - equivalents


def check_invariance(equivalents: Floats, by_group: Mapping[str, Floats], sizes: Mapping[str, float]) -> Invariance:
    """Whether the equating depends on the group that it was computed for (Dorans and Holland, 2000)."""
    differences = {group: table - equivalents for group, table in by_group.items()}
    squares = np.array(list(differences.values())) ** 2
    return Invariance(differences, np.sqrt(np.average(squares, axis=0, weights=[sizes[group] for group in by_group])))
