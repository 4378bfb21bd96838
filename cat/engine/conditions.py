"""What a study reports of each thing that it tries."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

import numpy as np

from cat.engine.contents import faults
from cat.engine.criteria import measures
from cat.engine.pool_statistics import Conditional, Marginal, conditional, marginal
from cat.engine.tally import Tally
from cat.engine.weights import Weights

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Condition:
    """The margins are half the 95% Monte Carlo intervals. `marginal` has no exposure rate for each item."""

    name: str
    items: int
    unused: int
    cut: float
    faults: list[str]
    conditional: Conditional
    marginal: Marginal
    accuracy_margin: float
    pass_rate_margin: float

    @classmethod
    def of(cls, name: str, tally: Tally, weights: Weights) -> Self:
        pool, overall, measured = tally.pool, marginal(tally, weights.empirical), measures(tally, weights)
        accuracy, pass_rate = (_Z * measured[key].variance.sum() ** 0.5 for key in ("decision_accuracy", "pass_rate"))
        return cls(
            name=name,
            items=int(pool.in_use.sum()),
            unused=int((overall.exposure[pool.in_use] == 0).sum()),
            cut=pool.rules.cut,
            faults=faults(tally),
            conditional=conditional(tally),
            marginal=replace(overall, exposure=np.empty(0), share_at_or_below=np.empty(0)),
            accuracy_margin=float(accuracy),
            pass_rate_margin=float(pass_rate),
        )

    @property
    def tests(self) -> int:
        return int(self.conditional.replications.sum())
