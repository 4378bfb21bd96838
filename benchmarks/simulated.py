"""Items and responses with known parameters, and a plain likelihood by which to judge estimates."""

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from analysis import irt
from analysis.irt.arrays import Floats, Integers
from analysis.irt.item import BINARY_MODELS, UNIT_SLOPE_MODELS


def draw_items(
    rng: np.random.Generator, count: int, model: str, *, categories: int = 4, prefix: str = "I", centre: float = 0.0
) -> irt.Items:
    def draw_values() -> dict[str, float]:
        if model == "nominal":
            drawn = {"slope": np.sort(rng.normal(0, 0.8, categories)), "intercept": rng.normal(0, 0.5, categories)}
            return {f"{name}{k}": value - row.mean() for name, row in drawn.items() for k, value in enumerate(row, 1)}
        a, b = 1.0 if model in UNIT_SLOPE_MODELS else rng.uniform(0.6, 2.0), rng.normal(centre, 0.9)
        if model in BINARY_MODELS:
            return {"a": a, "b": b, "c": rng.beta(5, 17) if model == "3pl" else 0.0}
        offsets = np.linspace(-0.8, 0.8, categories - 1)
        return {"a": a} | {f"b{k}": 0.7 * b + offset for k, offset in enumerate(offsets, 1)}

    return irt.Items(irt.Item(f"{prefix}{number}", model, draw_values()) for number in range(1, count + 1))


def draw_scores(rng: np.random.Generator, items: irt.Items, theta: Floats, seen: int | None = None) -> Integers:
    """A score matrix. With `seen`, each candidate takes that many items at random."""
    parts = []
    for abilities in np.array_split(theta, len(theta) * len(items) // 500_000 + 1):
        below = items.probabilities(abilities).cumsum(axis=2)[:, :, :-1]
        scores = (rng.random((*below.shape[:2], 1)) > below).sum(axis=2, dtype=np.int8)
        if seen is not None:
            np.put_along_axis(scores, rng.random(scores.shape).argpartition(seen, axis=1)[:, seen:], -1, axis=1)
        parts.append(scores)
    return np.concatenate(parts)


def marginal_log_likelihood(
    items: irt.Items, scores: Integers, mean: float = 0.0, sd: float = 1.0, points: int = 201
) -> float:
    """By brute force on a fine grid, sharing nothing with the calibration but the response curves."""
    population = irt.Population.normal(mean, sd, points=points, width=8)
    p = items.probabilities(population.theta)
    given = irt.Scores.of(scores)
    cells = (np.ones(len(given.items)), given.items * p.shape[2] + given.values, given.starts)
    indicators = sparse.csr_array(cells, shape=(given.candidate_count, p[0].size))
    logs = indicators @ np.log(np.maximum(p.reshape(points, -1).T, 1e-300))
    return float(logsumexp(logs + np.log(population.weights), axis=1).sum())
