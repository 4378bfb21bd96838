"""Small sets of items with standard errors."""

from dataclasses import replace

import numpy as np

from analysis import irt


def rasch_items(difficulties, error=0.05, first=0):
    return irt.Items(
        irt.Item(f"I{number}", "rasch", {"a": 1.0, "b": float(b), "c": 0.0}, {"b": error} if error else {})
        for number, b in enumerate(difficulties, first)
    )


def binary_items(count):
    """The same 2PL items for a given count."""
    draws = np.random.default_rng(0).uniform([0.7, -2, 0.03, 0.03], [1.8, 2, 0.08, 0.1], (count, 4)).tolist()
    return irt.Items(
        irt.Item(f"I{number}", "2pl", {"a": a, "b": b, "c": 0.0}, {"a": a_error, "b": b_error}, {"a,b": -0.3 * b})
        for number, (a, b, a_error, b_error) in enumerate(draws)
    )


def mixed_items():
    nominal = {"slope1": 0, "slope2": 0.6, "slope3": 1.5, "intercept1": 0, "intercept2": 0.4, "intercept3": -0.3}
    values = {
        "2pl": {"a": 1.1, "b": -0.8, "c": 0.0},
        "3pl": {"a": 1.5, "b": 0.6, "c": 0.2},
        "gpcm": {"a": 0.8, "b1": -1.0, "b2": 0.3, "b3": 1.2},
        "grm": {"a": 1.3, "b1": -0.7, "b2": 0.9},
        "nominal": nominal,
    }
    return irt.Items(
        irt.Item(model, model, own, {name: 0.04 for name, value in own.items() if value})
        for model, own in values.items()
    )


def resampled(items, rng):
    """Estimates drawn from the items' own errors and correlations."""

    def draw(item):
        names = list(item.errors)
        correlations = [[item.correlation(row, column) for column in names] for row in names]
        noise = np.linalg.cholesky(correlations) @ rng.standard_normal(len(names))
        drawn = {name: item.values[name] + z * item.errors[name] for name, z in zip(names, noise, strict=True)}
        return replace(item, values={**item.values, **drawn})

    return irt.Items(map(draw, items))


def moved(items, shifts):
    """The items, with the difficulties of some changed by the amounts given."""
    return irt.Items(item.rescaled(1, shifts.get(item.code, 0)) for item in items)


def responses(items, theta, rng):
    return (rng.random((len(theta), len(items), 1)) > items.probabilities(theta).cumsum(axis=2)).sum(axis=2)
