"""What a form can be expected to do, before anyone has taken it."""

import math
from dataclasses import dataclass

import numpy as np

from analysis.irt.arrays import Floats
from analysis.irt.items import Items
from analysis.irt.population import Population
from analysis.irt.summed_scores import score_distribution
from itembank.errors import Refusal


@dataclass(frozen=True)
class FormProfile:
    """Curves over `theta`, and the population's `score_distribution` over raw scores from 0.

    `raw_cut` is the lowest raw score at or above the expected score at the cut. `reliability` is that of raw scores.
    """

    theta: Floats
    information: Floats
    expected_score: Floats
    score_distribution: Floats
    mean_score: float
    reliability: float
    information_at_cut: float
    raw_cut: int
    pass_rate: float

    @property
    def error(self) -> Floats:
        return 1 / np.sqrt(self.information)

    @property
    def error_at_cut(self) -> float:
        return self.information_at_cut**-0.5 if self.information_at_cut else math.inf


def profile_form(items: Items, *, cut: float = 0.0, population: Population | None = None) -> FormProfile:
    """Describe the scored `items` of a form, for a population that is standard normal by default."""
    if not len(items):
        raise Refusal("The form has no scored item with parameters.")
    population = population or Population.normal(points=201, width=5.0)
    theta = np.linspace(-4, 4, 81)
    conditional = score_distribution(items, population.theta)
    scores = np.arange(conditional.shape[1])
    distribution = population.weights @ conditional
    mean = float(distribution @ scores)
    true_variance = population.weights @ (conditional @ scores - mean) ** 2
    raw_cut = math.ceil(items.expected_scores([cut]).sum() - 1e-9)
    return FormProfile(
        theta=theta,
        information=items.information(theta).sum(axis=1),
        expected_score=items.expected_scores(theta).sum(axis=1),
        score_distribution=distribution,
        mean_score=mean,
        reliability=float(true_variance / (distribution @ (scores - mean) ** 2)),
        information_at_cut=float(items.information([cut]).sum()),
        raw_cut=raw_cut,
        pass_rate=float(distribution[raw_cut:].sum()),
    )
