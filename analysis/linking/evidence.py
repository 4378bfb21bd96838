"""A calibration beside the bank's values: the links that they allow, and what each would do."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from analysis import irt
from analysis.calibration.fit import Fit
from analysis.irt.linking.anchors import Anchors
from analysis.irt.linking.common_items import link_anchors
from analysis.irt.linking.methods import FIXED_ANCHOR
from analysis.irt.linking.screening import AnchorStatistics, describe_anchors
from analysis.linking.layout import Layout
from analysis.linking.record import LinkRecord
from itembank.errors import Refusal
from itembank.models import Run
from itembank.thresholds import Thresholds


@dataclass(frozen=True)
class Effect:
    """What a link does at the cut. The raw scores are None unless everyone took one form."""

    own_cut: float
    expected_score: float | None
    raw_cut: int | None
    pass_rate: float


@dataclass(frozen=True)
class Evidence:
    fit: Fit
    base: irt.Items
    displacements: dict[str, tuple[float, float]]
    layout: Layout
    thresholds: Thresholds

    @classmethod
    def restore(cls, run: Run, record: LinkRecord) -> Self:
        fit, thresholds = Fit.restore(run.result["fit"]), Thresholds(**run.result["thresholds"])
        return cls(fit, irt.Items(record.base), record.displacements, record.layout, thresholds)

    @cached_property
    def new(self) -> irt.Items:
        """What the responses say of the common items, on the calibration's own scale."""
        if not self.fit.fixed:
            return self.fit.items.select(self.base.codes)
        pull, _ = self._mean_displacement(self.fit.fixed)
        return irt.Items(item.rescaled(1, self.displacements[item.code][0] - pull) for item in self.base)

    def link(self, method: str, anchors: Collection[str]) -> irt.Link:
        """Through these anchors. For fixed anchors, it is how far holding them instead would move the scale."""
        if not anchors:
            raise Refusal("A link needs at least one anchor.")
        if method != FIXED_ANCHOR:
            return link_anchors(self._anchors, np.isin(self._anchors.codes, list(anchors)), method, None)
        pull, variance = self._mean_displacement(anchors)
        shift = self._mean_displacement(self.fit.fixed)[0] - pull
        return irt.Link(method, 1.0, shift, [[0.0, 0.0], [0.0, variance]], tuple(anchors))

    def flagged(self, link: irt.Link, earlier: Collection[str]) -> list[str]:
        """Which of a link's anchors are flagged. Those of a fixed-anchor run stay as they were found `earlier`."""
        if self.fit.fixed:
            return [code for code in earlier if code in link.anchors]
        anchors = self.new.select(link.anchors)
        return list(irt.screen_anchors(anchors, self.base, link.method, thresholds=self.thresholds).flagged)

    def statistics(self, link: irt.Link) -> AnchorStatistics:
        statistics = describe_anchors(self._anchors, link, None)
        if not self.fit.fixed:
            return statistics
        return replace(statistics, errors=np.array([self.displacements[code][1] for code in statistics.codes]))

    def effect(self, link: irt.Link, cut: float) -> Effect:
        """On one form, the share who reach the raw cut; otherwise the share whose ability reaches the cut."""
        own_cut, frequencies = (cut - link.intercept) / link.slope, self.layout.raw_frequencies
        if not frequencies:
            shares = [group.candidates * _share_above(group.population, own_cut) for group in self.fit.groups]
            return Effect(own_cut, None, None, sum(shares) / sum(group.candidates for group in self.fit.groups))
        anchors = set(link.anchors)
        form = irt.Items(
            self.base[code] if code in anchors else self._estimates[code].rescaled(link.slope, link.intercept)
            for code in self.layout.raw_items
        )
        expected = float(form.expected_scores(cut).sum())
        raw_cut = math.ceil(expected - 1e-9)
        return Effect(own_cut, expected, raw_cut, sum(frequencies[raw_cut:]) / sum(frequencies))

    @cached_property
    def _anchors(self) -> Anchors:
        return Anchors.between(self.new, self.base)

    @cached_property
    def _estimates(self) -> dict[str, irt.Item]:
        return {item.code: item for item in (*self.fit.items, *self.new)}

    def _mean_displacement(self, codes: Collection[str]) -> tuple[float, float]:
        """Weighted by precision, as the likelihood weighs fixed anchors; and its variance."""
        shifts, errors = np.array([self.displacements[code] for code in codes]).T
        return float(np.average(shifts, weights=errors**-2)), float(1 / np.sum(errors**-2))


def _share_above(population: irt.Population, theta: float) -> float:
    return 1 - float(np.interp(theta, population.theta, np.cumsum(population.weights) - population.weights / 2, 0, 1))
