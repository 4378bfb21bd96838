"""The error that a scale gathers from link to link, and whether different paths to a calibration agree."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist

import numpy as np

from analysis.irt.arrays import Floats
from analysis.irt.linking.transformation import Link

# Paths closer than this agree, however precisely the gap between them is known.
PATH_TOLERANCE = 0.1


@dataclass(frozen=True)
class Path:
    """The anchors whose bank values came from the step `origin`, and the link through them alone, if there is one."""

    origin: Hashable
    anchors: int
    link: Link | None


@dataclass(frozen=True)
class Step:
    """One calibration. The one that defines the scale has no link."""

    key: Hashable
    link: Link | None
    paths: Sequence[Path] = ()


@dataclass(frozen=True)
class Disagreement:
    """The two paths to a step that are furthest apart."""

    origins: tuple[Hashable, Hashable]
    gap: float
    error: float
    matters: bool


@dataclass(frozen=True)
class Standing:
    """Standard errors at one point of the scale: of the step's own link, and of all the links that lead to it."""

    own_error: float
    accumulated_error: float
    disagreement: Disagreement | None


def trace_scale(steps: Sequence[Step], theta: float) -> list[Standing]:
    """Follow the links at the point `theta` of the bank's scale. Each step comes after those that it draws on.

    A step inherits the errors of its origins in proportion to their anchors, and adds that of its own link.
    """
    variances = np.array([_variance(step.link, theta) for step in steps])
    # For each step, how much of each link's error it carries.
    carried: dict[Hashable, Floats] = {}
    standings = []
    for position, step in enumerate(steps):
        inherited = [carried.get(path.origin, np.zeros(len(steps))) for path in step.paths]
        shares = np.eye(1, len(steps), position)[0]
        if inherited:
            shares += np.average(inherited, axis=0, weights=[path.anchors for path in step.paths])
        carried[step.key] = shares
        disagreement = _disagreement(step, inherited, variances, theta)
        standings.append(Standing(float(variances[position] ** 0.5), float(shares**2 @ variances) ** 0.5, disagreement))
    return standings


def _variance(link: Link | None, theta: float) -> float:
    return ((link and link.error_at(theta)) or 0.0) ** 2


def _disagreement(step: Step, inherited: list[Floats], variances: Floats, theta: float) -> Disagreement | None:
    if step.link is None:
        return None
    point = (theta - step.link.intercept) / step.link.slope
    ends = [
        (path.origin, path.link.slope * point + path.link.intercept, _variance(path.link, theta), shares)
        for path, shares in zip(step.paths, inherited, strict=True)
        if path.link
    ]
    pairs = list(combinations(ends, 2))
    if not pairs:
        return None
    critical = NormalDist().inv_cdf(1 - 0.025 / len(pairs))
    found = []
    for (one, end, variance, shares), (other, other_end, other_variance, other_shares) in pairs:
        gap = abs(end - other_end)
        error = float(variance + other_variance + (shares - other_shares) ** 2 @ variances) ** 0.5
        found.append(Disagreement((one, other), gap, error, gap > max(PATH_TOLERANCE, critical * error)))
    return max(found, key=lambda pair: (pair.matters, pair.gap))
