"""Where the scale sits, how wide it is, and which way up."""

from collections.abc import Sequence

import numpy as np

from analysis.irt.arrays import Floats
from analysis.irt.calibration.batch import Scale
from analysis.irt.calibration.likelihood import Likelihood
from analysis.irt.calibration.plan import PlannedItem
from analysis.irt.item import UNIT_SLOPE_MODELS
from analysis.irt.population import Population

_ORDERED = 0.6  # the mean correlation of slopes with category numbers above which nominal categories count as ordered


def working_scale(items: Sequence[PlannedItem]) -> Scale:
    """A guess from the anchors at where the candidates are, so that the search can start from standard values."""
    anchors = [(item.anchor, item.counts) for item in items if item.anchor and item.anchor.locations]
    if not anchors:
        return Scale()
    slope = float(np.median([abs(anchor.values["a"]) for anchor, _ in anchors]))
    usual = 0.25 < slope < 4 or any(item.model in UNIT_SLOPE_MODELS for item in items)
    unit = 1.0 if usual else 1 / slope
    abilities = []
    for anchor, counts in anchors:
        share = (counts @ np.linspace(0, 1, len(counts)) + 0.5) / (counts.sum() + 1)
        abilities.append(anchor.difficulty + np.log(share / (1 - share)) / anchor.values["a"])
    sizes = [counts.sum() for _, counts in anchors]
    return Scale(float(np.quantile(abilities, 0.5, weights=sizes, method="inverted_cdf")), unit)


def standardising_scale(likelihood: Likelihood, reference: Population) -> Scale:
    """The scale on which a histogram's reference group has a mean of 0 and, if no slope is fixed, a variance of 1."""
    unit = 1.0 if likelihood.groups.free[0, 1] else 1 / reference.sd
    return Scale(-reference.mean * unit, unit)


def discriminations(likelihood: Likelihood, x: Floats) -> dict[str, float]:
    """Each item's slope on the working scale. A keyed nominal item's is its keys' lead over its other categories."""
    slopes = {}
    for batch, values in zip(likelihood.items, likelihood.split(x), strict=False):
        for item, own in zip(batch.items, batch.category_slopes(values), strict=True):
            if batch.model != "nominal":
                slopes[item.code] = float(own[1])
            else:
                slopes[item.code] = _lead(own, item.merits) if item.keys else float(np.ptp(own))
    return slopes


def upside_down(likelihood: Likelihood, x: Floats) -> bool:
    """Whether higher theta goes with lower scores, on the whole.

    If every item is nominal and has no key, higher categories are taken to be better where the items agree on that
    order, and the most popular categories otherwise.
    """
    items = [item for batch in likelihood.items for item in batch.items]
    slopes = discriminations(likelihood, x)
    if directed := [slopes[item.code] for item in items if item.model != "nominal" or item.keys]:
        return sum(directed) < 0
    pairs = zip(likelihood.items, likelihood.split(x), strict=False)
    categories = [own for batch, values in pairs for own in batch.category_slopes(values)]
    order = np.mean([np.corrcoef(own, np.arange(len(own)))[0, 1] for own in categories])
    if abs(order) > _ORDERED:
        return bool(order < 0)
    return sum(_lead(own, item.merits) for own, item in zip(categories, items, strict=True)) < 0


def _lead(slopes: Floats, merits: Floats) -> float:
    keyed = merits > 0
    return 0.0 if keyed.all() else float(slopes[keyed].mean() - slopes[~keyed].mean())
