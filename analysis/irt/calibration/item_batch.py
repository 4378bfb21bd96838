"""Items of one model and number of categories, in the form in which they are estimated.

Every model is linear in its working parameters, which are its slopes, then an intercept for each category after the
first, then the logit of c if it has one. The curves themselves come from `response`.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.irt import response
from analysis.irt.arrays import Flags, Floats
from analysis.irt.calibration.batch import SMALLEST_PROBABILITY, Batch, PriorTerms, Scale
from analysis.irt.calibration.plan import PlannedItem
from analysis.irt.calibration.priors import Prior
from analysis.irt.item import BINARY_MODELS, UNIT_SLOPE_MODELS, Item
from analysis.irt.items import Items

STEEPEST_SLOPE = 12.0
_LARGEST_INTERCEPT = 60.0
_LARGEST_GUESSING_LOGIT = 12.0
_TYPICAL_GUESSING = 0.2
_COMPLEX_STEP = 1e-30


class ItemBatch(Batch):
    """Either all anchors or all to be estimated."""

    def __init__(self, items: Sequence[PlannedItem], priors: Sequence[Prior], scale: Scale) -> None:
        self.items, self.scale = items, scale
        self.model, self.categories = items[0].model, len(items[0].counts)
        self.anchored = items[0].anchor is not None
        steps = self.categories - 1
        self.family = response.BINARY if self.model in BINARY_MODELS else response.DIVIDED
        if self.model == "grm":
            self.family = response.GRADED
        # Slope parameters x categories after the first: how much of each goes into each category's slope.
        self.loadings = np.ones((1, steps)) if self.model == "grm" else np.arange(1.0, steps + 1)[None]
        if self.model == "nominal":
            self.loadings = np.eye(steps)
        self.slopes = slice(0, len(self.loadings))
        self.intercepts = slice(self.slopes.stop, self.slopes.stop + steps)
        sizes = [len(self.loadings), steps, self.model == "3pl"]
        self.upper = np.repeat([STEEPEST_SLOPE, _LARGEST_INTERCEPT * steps, _LARGEST_GUESSING_LOGIT], sizes)
        self.lower = -self.upper
        self.longest_step = np.repeat([1.0, 2.0 * steps, 1.0], sizes)
        self.start = self._anchor_values() if self.anchored else self._starting_values()
        self.free = np.full(self.start.shape, not self.anchored)
        self.free[:, self.slopes] &= self.model not in UNIT_SLOPE_MODELS
        self.names = self._names()
        self.priors = [] if self.anchored else self._assign(priors)

    def _names(self) -> list[str]:
        if self.model == "nominal":
            return [f"{kind}{k}" for kind in ("slope", "intercept") for k in range(1, self.categories + 1)]
        if self.model in BINARY_MODELS:
            return ["a", "b", "c"][: self.start.shape[1]]
        return ["a", *(f"b{k}" for k in range(1, self.categories))]

    @property
    def estimated_names(self) -> list[str]:
        return self.names[1:] if self.model in UNIT_SLOPE_MODELS else self.names

    def _assign(self, priors: Sequence[Prior]) -> list[tuple[Prior, int, Flags]]:
        """Each prior with a reported parameter and the members it governs. The last that applies wins."""
        assigned = []
        for name in self.estimated_names:
            taken = np.zeros(len(self.items), dtype=bool)
            for prior in reversed([prior for prior in priors if prior.covers(name)]):
                named = set(prior.items)
                members = ~taken & [not named or item.code in named for item in self.items]
                taken |= members
                if members.any():
                    assigned.append((prior, self.names.index(name), members))
        return assigned

    def _anchor_values(self) -> Floats:
        curves = Items(item.anchor for item in self.items if item.anchor).curves
        slopes = curves.slopes[:, 1:] - curves.slopes[:, :1]
        intercepts = curves.intercepts[:, 1:] - curves.intercepts[:, :1] + slopes * self.scale.centre
        columns = [slopes[:, self.slopes] * self.scale.unit, intercepts]
        if self.model == "3pl":
            guessing = np.maximum(curves.guessing, SMALLEST_PROBABILITY)
            columns.append(np.log(guessing / (1 - guessing)))
        return np.column_stack(columns)

    def _starting_values(self) -> Floats:
        counts = np.array([item.counts for item in self.items], dtype=float)
        slopes = np.ones((len(counts), 1))
        if self.model == "3pl":
            right = counts[:, 1] / counts.sum(axis=1)
            guessing = np.minimum(_TYPICAL_GUESSING, 0.7 * right)
            knows = (right - guessing) / (1 - guessing)
            return np.column_stack([slopes, 1.2 * np.log(knows / (1 - knows)), np.log(guessing / (1 - guessing))])
        if self.model == "grm":
            below = counts.cumsum(axis=1)[:, :-1]
            return np.column_stack([slopes, 1.2 * np.log(counts.sum(axis=1, keepdims=True) / below - 1)])
        if self.model == "nominal":
            merits = np.array([item.merits for item in self.items])
            slopes = merits[:, 1:] - merits[:, :1]
        return np.column_stack([slopes, 1.2 * np.log(counts[:, 1:] / counts[:, :1])])

    def category_slopes(self, x: Floats) -> Floats:
        return _after_zero(x[:, self.slopes] @ self.loadings)

    def steepest(self, x: Floats) -> float:
        """How fast any curve turns, in logits per unit of theta. Steps that coincide double it; more seldom do."""
        return float(min(np.ptp(self.category_slopes(x), axis=1).max(), 2 * np.abs(x[:, self.slopes]).max()))

    def _guessing(self, x: NDArray[Any]) -> NDArray[Any]:
        return 1 / (1 + np.exp(-x[:, -1])) if self.model == "3pl" else np.zeros(len(x))

    def probabilities(self, x: Floats, theta: Floats) -> Floats:
        curves = response.Curves(
            family=np.full(len(x), self.family),
            categories=np.full(len(x), self.categories),
            slopes=self.category_slopes(x),
            intercepts=_after_zero(x[:, self.intercepts]),
            guessing=self._guessing(x),
        )
        return np.maximum(response.tabulate(curves, theta)[0].transpose(1, 2, 0), SMALLEST_PROBABILITY, order="C")

    def scores(self, x: Floats, theta: Floats, p: Floats) -> Floats:
        scores = np.empty((*x.shape, *p.shape[1:]))
        own = np.eye(self.categories)[1:, :, None]
        if self.model == "3pl":
            guessing, odds = self._guessing(x)[:, None], p[:, 0] / p[:, 1]
            knows = 1 - p[:, 0] / (1 - guessing)
            scores[:, 1, 0], scores[:, 1, 1] = -knows, knows * odds
            scores[:, 2, 0], scores[:, 2, 1] = -guessing, guessing * odds
        elif self.model == "grm":
            spread = p.cumsum(axis=1)[:, :-1] * p[:, ::-1].cumsum(axis=1)[:, -2::-1]
            scores[:, self.intercepts] = (own - np.roll(own, -1, axis=1)) * spread[:, :, None] / p[:, None]
        else:
            scores[:, self.intercepts] = own - p[:, 1:, None]
        scores[:, self.slopes] = np.einsum("sm,nmkq->nskq", self.loadings, scores[:, self.intercepts]) * theta
        return scores

    def _reported(self, x: NDArray[Any], scale: Scale) -> NDArray[Any]:
        slopes, intercepts = x[:, self.slopes] / scale.unit, x[:, self.intercepts]
        if self.model == "nominal":
            parts = _after_zero(slopes), _after_zero(intercepts - slopes * scale.centre)
            return np.column_stack([part - part.mean(axis=1, keepdims=True) for part in parts])
        if self.family == response.DIVIDED:
            intercepts = np.diff(intercepts, axis=1, prepend=0)
        columns = [slopes, scale.centre - intercepts / slopes]
        return np.column_stack([*columns, self._guessing(x)] if self.model == "3pl" else columns)

    def reported(self, x: Floats, scale: Scale) -> tuple[Floats, Floats]:
        """The parameters in `names`, and their derivatives (members x names x parameters) by complex steps."""
        nudged = [self._reported(x + 1j * _COMPLEX_STEP * direction, scale) for direction in np.eye(x.shape[1])]
        return self._reported(x, scale), np.stack(nudged, axis=2).imag / _COMPLEX_STEP

    def prior(self, x: Floats) -> PriorTerms:
        density, gradient, curvature = np.zeros(len(x)), np.zeros(x.shape), np.zeros((*x.shape, x.shape[1]))
        if self.priors:
            values, derivatives = self.reported(x, self.scale)
            for prior, name, members in self.priors:
                own_density, slope, bend = prior.terms(values[members, name])
                rates = derivatives[members, name]
                density[members] += own_density
                gradient[members] += slope[:, None] * rates
                curvature[members] += np.einsum("n,np,nr->npr", bend, rates, rates)
        return PriorTerms(density, gradient, curvature)

    def feasible(self, x: Floats) -> Flags:
        ordered = self.model != "grm" or (np.diff(x[:, self.intercepts], axis=1) < 0).all(axis=1)
        return super().feasible(x) & ordered

    def drifts(self, x: Floats) -> Floats:
        drifts = np.zeros((*x.shape, 2))
        drifts[:, self.intercepts, 0] = -self.category_slopes(x)[:, 1:]
        drifts[:, self.slopes, 1] = -x[:, self.slopes]
        return drifts

    def mirrored(self, x: Floats) -> Floats:
        return np.column_stack([-x[:, self.slopes], x[:, self.slopes.stop :]])

    def finished(self, x: Floats, covariances: Floats, scale: Scale) -> list[Item]:
        """The items as they are reported, with errors by the delta method wherever `covariances` has no NaN."""
        values, derivatives = self.reported(x, scale)
        names = self.estimated_names
        derivatives = derivatives[:, -len(names) :]
        covariances = derivatives @ covariances @ derivatives.transpose(0, 2, 1)
        errors = np.sqrt(np.einsum("npp->np", covariances))
        first, second = np.triu_indices(len(names), 1)
        pairs = [f"{names[i]},{names[j]}" for i, j in zip(first, second, strict=True)]
        correlations = covariances[:, first, second] / (errors[:, first] * errors[:, second])
        errors[errors == 0] = np.nan  # c, where it rests at 0
        return [
            Item(
                item.code,
                self.model,
                dict(zip(self.names, values[member].tolist(), strict=True)) | item.constants,
                _known(names, errors[member]),
                _known(pairs, correlations[member]),
                int(item.counts.sum()),
            )
            for member, item in enumerate(self.items)
        ]


def _known(names: list[str], values: Floats) -> dict[str, float]:
    return {name: value for name, value in zip(names, values.tolist(), strict=True) if math.isfinite(value)}


def _after_zero(columns: NDArray[Any]) -> NDArray[Any]:
    return np.column_stack([np.zeros(len(columns)), columns])
