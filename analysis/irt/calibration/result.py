"""What a calibration gives."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from analysis.irt.calibration.design import Design
from analysis.irt.items import Items
from analysis.irt.population import Population


@dataclass(frozen=True)
class Group:
    """A group's estimated distribution of ability. `candidates` counts those with a response in the fit."""

    name: str
    candidates: int
    mean: float
    variance: float
    population: Population


@dataclass(frozen=True)
class Calibration:
    """`items` holds the anchors and every item that was estimated, in the order of the columns.

    `held_back` gives the reason for each item that should not be used. Those with a weak slope or a runaway estimate
    stay in the fit and in `items`; those with no estimate are not in `items`. `log_likelihood` is marginal and leaves
    out `log_prior`. `points` is the size of the final quadrature grid.
    """

    items: Items
    held_back: Mapping[str, str]
    converged: bool
    cycles: int
    log_likelihood: float
    log_prior: float
    free_parameters: int
    groups: tuple[Group, ...]
    design: Design
    points: int
    warnings: tuple[str, ...]

    @property
    def candidates(self) -> int:
        return sum(group.candidates for group in self.groups)

    @property
    def aic(self) -> float:
        return 2 * self.free_parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return math.log(self.candidates) * self.free_parameters - 2 * self.log_likelihood
