"""The distribution of raw scores at each ability, by the Lord-Wingersky recursion."""

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Floats
from analysis.irt.items import Items


def score_distribution(items: Items, theta: ArrayLike) -> Floats:
    """P(raw score | theta), as theta x scores from 0 to the maximum, for any mix of models."""
    probabilities = items.probabilities(theta)
    category_scores = items.category_scores.astype(int)
    distribution = np.ones((1, len(probabilities)))
    for item, categories in enumerate(items.curves.categories):
        reached = len(distribution)
        grown = np.zeros((reached + category_scores[item].max(), len(probabilities)))
        for category, score in enumerate(category_scores[item, :categories]):
            grown[score : score + reached] += distribution * probabilities[:, item, category]
        distribution = grown
    return distribution.T
