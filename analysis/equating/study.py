"""One equating of a form to a base, with the other methods and the checks beside it."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analysis import irt
from analysis.equating.samples import Connection, Sample
from analysis.equating.settings import EquatingSettings
from analysis.irt.arrays import Floats
from analysis.irt.equating.methods import ANCHOR_METHODS, GROUP_METHODS, IRT_METHODS, PERCENTILE_METHODS
from analysis.irt.equating.model_based import target_population
from analysis.irt.scoring.score_tables import fit_population
from analysis.scoring.fixed_form import FixedForm
from itembank.errors import Refusal

# Fewer candidates than this say too little about a score distribution.
SMALL_GROUP = 100
MAX_GROUPS = 12
# How far from the target population the two stand-in groups are, in its standard deviations.
STAND_IN_SHIFTS = {"Weaker population": -0.5, "Stronger population": 0.5}


def population_of(fixed: FixedForm, sample: Sample | None, settings: EquatingSettings) -> tuple[float, float]:
    """The mean and SD asked for, or else those of the form's candidates, or else 0 and 1."""
    mean, sd = 0.0, 1.0
    if sample and fixed.is_calibrated and sample.scores.sat.sum() >= SMALL_GROUP:
        mean, sd = fit_population(fixed.items, sample.counts())
    return mean if settings.mean is None else settings.mean, settings.sd or sd


def central_scores(counts: Floats) -> list[int]:
    """The lowest and highest raw scores of the central 99% of candidates."""
    return np.searchsorted(np.cumsum(counts) / counts.sum(), [0.005, 0.995]).tolist()


def _straight_ends(equating: irt.Equating, design: irt.EquatingDesign) -> irt.Equating:
    """Percentile ranks say nothing past the scores that anyone obtained, so draw lines from there to the ends."""
    scores, (low, high) = np.arange(len(design.new)), np.flatnonzero(design.new.sum(axis=1))[[0, -1]]
    known, beyond = equating.equivalents, (scores < low) | (scores > high)
    ends = [min(known[low], 0), known[low], known[high], max(known[high], len(design.base) - 1)]
    equivalents = np.where(beyond, np.interp(scores, [0, low, high, scores[-1]], ends), known)
    errors = None if equating.errors is None else np.where(beyond, np.nan, equating.errors)
    return replace(equating, equivalents=equivalents, errors=errors)


@dataclass(frozen=True)
class Study:
    new: FixedForm
    base: FixedForm
    new_sample: Sample | None
    base_sample: Sample | None
    settings: EquatingSettings

    @cached_property
    def connection(self) -> Connection:
        if not (self.new_sample and self.base_sample):
            unsat = self.base if self.new_sample else self.new
            raise Refusal(f"Classical equating needs sittings of both forms, and {unsat.form} has none to read.")
        return Connection(self.new_sample, self.base_sample, self.settings.design)

    @cached_property
    def design(self) -> irt.EquatingDesign:
        return self.connection.design()

    @cached_property
    def moments(self) -> tuple[float, float]:
        return population_of(self.new, self.new_sample, self.settings)

    @cached_property
    def equating(self) -> irt.Equating:
        settings = self.settings
        if not settings.is_classical:
            return irt.equate(self.new.items, self.base.items, settings.method, population=self._population())
        options = settings.model_dump(include={"degree", "weight", "replications", "seed"})
        found = irt.equate_classically(self.design, settings.method, **options)
        return _straight_ends(found, self.design) if settings.method in PERCENTILE_METHODS else found

    @property
    def is_calibrated(self) -> bool:
        return self.new.is_calibrated and self.base.is_calibrated

    def shares(self) -> Floats:
        """The distribution of the new form's raw scores in the group that the equating is for."""
        if self.settings.is_classical:
            return self.design.new.sum(axis=1) / self.design.new.sum()
        population = self._population()
        return population.weights @ irt.score_distribution(self.new.items, population.theta)

    def other_methods(self) -> dict[str, Floats]:
        """Every other method that the same data allow."""
        tables = {}
        if self.is_calibrated:
            for method in IRT_METHODS:
                tables[method] = irt.equate(self.new.items, self.base.items, method, population=self._population())
        if self.settings.is_classical:
            for method in ANCHOR_METHODS if self.design.has_anchor else GROUP_METHODS:
                with suppress(Refusal):
                    tables[method] = self._classically(self.design, method)
        return {method: table.equivalents for method, table in tables.items() if method != self.settings.method}

    def symmetry(self) -> Floats:
        method, forward = self.settings.method, self.equating.equivalents
        if self.settings.is_classical:
            try:
                reverse = self._classically(self.design.reversed(), method, back_from=forward)
            except Refusal:
                return np.full(len(self.design.new), np.nan)
        else:
            reverse = irt.equate(self.base.items, self.new.items, method, population=self._population(), at=forward)
        return irt.check_symmetry(forward, reverse.equivalents)

    def equity(self) -> dict[str, Floats] | None:
        """Over the population's central 99%, with the base score expected at each theta."""
        if not self.is_calibrated:
            return None
        theta = self.moments[0] + self.moments[1] * np.linspace(-2.576, 2.576, 41)
        found = irt.check_equity(self.equating.equivalents, self.new.items, self.base.items, theta)
        return vars(found) | {"base_score": irt.expected_score(self.base.items, theta)}

    def invariance(self) -> dict[str, Floats] | None:
        """Each group's own equating, less that of all. A classical one is NaN outside the group's own central scores.

        A true-score table cannot depend on the group, so both IRT methods are checked by observed-score equating.
        """
        sizes: dict[str, float] = dict(self._groups())
        if self.settings.is_classical:
            whole, tables = self.equating.equivalents, {}
            for group in sizes:
                with suppress(Refusal):
                    design = self.connection.design(group)
                    if min(design.new.sum(), design.base.sum()) >= SMALL_GROUP:
                        low, high = central_scores(design.new.sum(axis=1))
                        tables[group] = self._classically(design, self.settings.method).equivalents
                        tables[group][:low] = tables[group][high + 1 :] = np.nan
        else:
            mean, sd = self.moments
            if self.new_sample and self.settings.group:
                moments = {group: fit_population(self.new.items, self.new_sample.counts(group)) for group in sizes}
            else:
                moments = {name: (mean + shift * sd, sd) for name, shift in STAND_IN_SHIFTS.items()}
                sizes = dict.fromkeys(moments, 1)
            whole, tables = self._observed(self.moments), {name: self._observed(at) for name, at in moments.items()}
        return irt.check_invariance(whole, tables, sizes).differences if len(tables) > 1 else None

    def _groups(self) -> list[tuple[str, int]]:
        if not self.new_sample:
            return []
        sizes = Counter(filter(None, self.new_sample.groups[self.new_sample.scores.sat].tolist()))
        return sorted((group, size) for group, size in sizes.most_common(MAX_GROUPS) if size >= SMALL_GROUP)

    def _population(self, moments: tuple[float, float] | None = None) -> irt.Population:
        mean, sd = moments or self.moments
        return target_population(self.new.items, self.base.items, mean=mean, sd=sd)

    def _observed(self, moments: tuple[float, float]) -> Floats:
        population = self._population(moments)
        return irt.equate(self.new.items, self.base.items, "observed-score", population=population).equivalents

    def _classically(self, design: irt.EquatingDesign, method: str, *, back_from: Floats | None = None) -> irt.Equating:
        degree, weight = self.settings.degree if method in PERCENTILE_METHODS else None, self.settings.weight
        if back_from is not None and weight is not None:
            weight = 1 - weight
        return irt.equate_classically(design, method, degree=degree, weight=weight, at=back_from)
