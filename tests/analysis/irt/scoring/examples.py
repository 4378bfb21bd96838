"""Seeded items and responses."""

import numpy as np

from analysis import irt


def make_items(models, seed=0, shift=0.0, prefix="I"):
    rng = np.random.default_rng(seed)
    items = []
    for number, model in enumerate(models):
        a = 1.0 if model in ("rasch", "pcm") else rng.uniform(0.7, 2.2)
        if model == "nominal":
            values = {f"slope{k}": a * (k - 1) / 2 for k in (1, 2, 3)} | {
                f"intercept{k}": rng.normal() for k in (1, 2, 3)
            }
        elif model in ("pcm", "gpcm", "grm"):
            values = {"a": a} | {f"b{k}": b for k, b in enumerate(np.sort(rng.normal(shift, 1, 3)), 1)}
        else:
            values = {"a": a, "b": rng.normal(shift), "c": rng.uniform(0.1, 0.3) if model == "3pl" else 0.0}
        items.append(irt.Item(f"{prefix}{number}", model, values))
    return irt.Items(items)


def respond(items, theta, seed=0):
    below = items.probabilities(theta).cumsum(axis=2)
    draws = np.random.default_rng(seed).random(below.shape[:2])
    return (draws[:, :, None] > below).sum(axis=2)
