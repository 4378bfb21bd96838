"""A calibration's estimates as a run stores them, before any link is applied."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from analysis import irt
from analysis.loading.parameters import finite
from itembank.plain import plain

if TYPE_CHECKING:
    from analysis.irt.calibration.result import Calibration


@dataclass(frozen=True)
class FitGroup:
    """One administration's candidates."""

    name: str
    candidates: int
    mean: float
    variance: float
    population: irt.Population


@dataclass(frozen=True)
class Fit:
    """On the calibration's own scale, which is the bank's when there are `fixed` items."""

    items: irt.Items
    # For every item in the data, estimated or not.
    revision_ids: dict[str, int]
    fixed: list[str]
    held_back: dict[str, str]
    groups: list[FitGroup]
    # Convergence, log-likelihood and the like.
    facts: dict[str, Any]
    design: dict[str, Any]
    warnings: list[str]
    input_hash: str

    @classmethod
    def of(cls, calibration: Calibration, revision_ids: dict[str, int], fixed: list[str], input_hash: str) -> Self:
        facts = ("converged", "cycles", "log_likelihood", "log_prior", "free_parameters", "aic", "bic", "points")
        return cls(
            items=calibration.items,
            revision_ids=revision_ids,
            fixed=fixed,
            held_back=dict(calibration.held_back),
            groups=[FitGroup(g.name, g.candidates, g.mean, g.variance, g.population) for g in calibration.groups],
            facts={name: getattr(calibration, name) for name in facts},
            design=plain(calibration.design),
            warnings=list(calibration.warnings),
            input_hash=input_hash,
        )

    @classmethod
    def restore(cls, stored: Mapping[str, Any]) -> Self:
        items = irt.Items(
            irt.Item(**{**item, "errors": finite(item["errors"]), "correlations": finite(item["correlations"])})
            for item in stored["items"]
        )
        groups = [
            FitGroup(**{**group, "population": irt.Population.weighted(**group["population"])})
            for group in stored["groups"]
        ]
        return cls(**{**stored, "items": items, "groups": groups})

    def stored(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)} | {"items": list(self.items)}

    @property
    def usable(self) -> irt.Items:
        """The items that are not held back."""
        return self.items.select(code for code in self.items.codes if code not in self.held_back)

    @property
    def population(self) -> irt.Population:
        """All the groups' candidates together."""
        return irt.Population.weighted(
            np.concatenate([group.population.theta for group in self.groups]),
            np.concatenate([group.candidates * group.population.weights for group in self.groups]),
        )
