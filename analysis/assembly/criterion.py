"""A goal as linear rows. Every objective maximises a merit t, subject to rows @ x - offsets >= scales * t."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from analysis.assembly.goal import Goal
from analysis.assembly.rules import Rule
from analysis.assembly.specification import Specification
from analysis.irt.arrays import Floats

TARGET = "Target information"


@dataclass(frozen=True)
class Criterion:
    """`rules` are the targets that a form must reach, and not merely approach."""

    goal: Goal
    rows: Floats
    offsets: Floats
    scales: Floats
    rules: tuple[Rule, ...] = ()

    @classmethod
    def of(cls, goal: Goal, specification: Specification) -> Self:
        items, levels = specification.catalogue.items, np.array(goal.levels, dtype=float)
        curve = items.expected_scores if goal.objective == "target-score" else items.information
        curves = specification.widened(curve(goal.theta))
        if goal.objective == "information":
            return cls(goal, levels[None] @ curves, np.zeros(1), np.ones(1))
        if goal.objective == "maximin":
            return cls(goal, curves, np.zeros(len(levels)), levels)
        if goal.objective == "shortest":
            length = specification.widened(np.ones((1, len(items))))
            return cls(goal, -length, np.zeros(1), np.ones(1), target_rules(goal, specification))
        # The merit is the mean target less the largest miss, so that a relative gap is a share of the target.
        offsets = np.concatenate([levels, -levels]) - levels.mean()
        return cls(goal, np.vstack([curves, -curves]), offsets, np.ones(len(offsets)))

    @property
    def approaches_target(self) -> bool:
        return self.goal.objective in ("target-information", "target-score")

    def merit(self, form: Floats) -> float:
        return float(((self.rows @ form - self.offsets) / self.scales).min())

    def reading(self, merit: float) -> float:
        """A merit in the objective's own terms: information, the largest miss, or a length."""
        if self.approaches_target:
            return max(float(np.mean(self.goal.levels)) - merit, 0.0)
        return -merit if self.goal.objective == "shortest" else merit

    def gap(self, merit: float, bound: float) -> float:
        size = np.mean(self.goal.levels) if self.approaches_target else abs(bound)
        return max(float((bound - merit) / max(size, 1e-12)), 0.0)


def target_rules(goal: Goal, specification: Specification) -> tuple[Rule, ...]:
    """That a form reaches the goal's information at each point."""
    curves = specification.widened(specification.catalogue.items.information(goal.theta))
    unlimited = np.array([np.inf])
    return tuple(
        Rule(f"{TARGET} at {theta:g}", "number", [""], sparse.csr_array(curve[None]), np.array([level]), unlimited)
        for theta, level, curve in zip(goal.theta, goal.levels, curves, strict=True)
    )
