"""A population as a prior density, on points close enough for the narrowest posterior."""

import math

import numpy as np

from analysis.irt.arrays import Floats
from analysis.irt.population import Population

# Sums over points this many standard deviations apart integrate a normal curve to about one part in a million.
POINTS_APART = 1.15
MAX_POINTS = 4001


def normal_parameters(population: Population | None) -> tuple[float, float] | None:
    """The mean and SD of the normal curve that evenly spaced weights follow, if they do. None is N(0, 1)."""
    if population is None:
        return 0.0, 1.0
    theta, weights = population.theta, population.weights
    if len(theta) < 5 or weights.min() <= 0 or not _evenly_spaced(theta):
        return None
    offsets = theta - population.mean
    curve = np.polyfit(offsets, np.log(weights), 2)
    if curve[0] > -1e-6 or not np.allclose(np.polyval(curve, offsets), np.log(weights), atol=1e-6):
        return None
    return population.mean - curve[1] / (2 * curve[0]), math.sqrt(-1 / (2 * curve[0]))


def mean_and_sd(population: Population | None) -> tuple[float, float]:
    """The moments, without the shrinkage that cutting off a normal curve's tails causes."""
    return normal_parameters(population) or (population.mean, population.sd)  # type: ignore[union-attr]


def fine_prior(population: Population | None, information: float, width: float) -> tuple[Floats, Floats]:
    """Points and log weights that resolve a likelihood of this much information.

    A normal population is drawn afresh over `width` standard deviations, and an evenly spaced histogram is
    interpolated. Any other points are a discrete distribution, and stay as they are.
    """
    mean, sd = mean_and_sd(population)
    step = POINTS_APART / math.sqrt(information + 1 / sd**2) if sd else math.inf
    if population is None or normal_parameters(population):
        z = np.linspace(-width, width, min(2 * math.ceil(width * max(sd / step, 4)) + 1, MAX_POINTS))
        return mean + sd * z, -z * z / 2
    theta, weights = population.theta, population.weights
    if _evenly_spaced(theta) and theta[1] - theta[0] > step:
        gaps = (len(theta) - 1) * math.ceil((theta[1] - theta[0]) / step)
        theta = np.linspace(theta[0], theta[-1], min(gaps + 1, MAX_POINTS))
        weights = np.interp(theta, population.theta, weights)
    return theta, logarithm(weights)


def logarithm(probabilities: Floats) -> Floats:
    """Logarithms that stay finite where a probability is 0."""
    return np.log(np.maximum(probabilities, np.finfo(float).tiny))


def _evenly_spaced(theta: Floats) -> bool:
    gaps = np.diff(theta)
    return len(gaps) > 1 and bool(np.allclose(gaps, gaps[0], rtol=1e-6))
