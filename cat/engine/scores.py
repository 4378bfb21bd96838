"""What the study and its report both need to know about scores and decisions. It loads no kernels."""

import numpy as np

from analysis.irt.arrays import Floats

# Score distributions are compared at these estimates.
SCORE_EDGES = np.linspace(-6, 6, 481)


def agreement(first: Floats, second: Floats) -> Floats:
    """The chance of the same decision from two independent tests with these pass rates."""
    return first * second + (1 - first) * (1 - second)
