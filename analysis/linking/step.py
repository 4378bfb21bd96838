"""The step of a calibration run that carries its estimates onto the bank's scale."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from analysis import irt
from analysis.calibration.fit import Fit
from analysis.calibration.source import FitSource
from analysis.irt.linking.methods import FIXED_ANCHOR, default_method
from analysis.irt.linking.screening import FEWEST_TO_JUDGE
from analysis.linking import review
from analysis.linking.candidates import link_through_candidates
from analysis.linking.designs import unconnected_message
from analysis.linking.evidence import Evidence
from analysis.linking.history import path_warnings
from analysis.linking.layout import Layout, describe_layout, mean_positions
from analysis.linking.record import LinkRecord, PathRecord, link_fields
from analysis.linking.scale import cut_score, unit_clash
from itembank.errors import Refusal, name_some
from itembank.models import Administration, ParameterVersion
from itembank.plain import plain

# Beyond this many, the runs that gave the fewest anchors get no link of their own.
_MOST_PATHS = 12


@dataclass(frozen=True)
class LinkedFit:
    """`link` is stored as the run's `result["link"]`, and is None when the fit is not tied to a scale.

    It is a `LinkRecord` as plain JSON. The items in `keep_bank_values` get no new version, and those in `averaged`
    are proposed in place of their own estimates.
    """

    fit: Fit
    link: dict[str, Any] | None = None
    keep_bank_values: frozenset[str] = frozenset()
    warnings: list[str] = field(default_factory=list)
    averaged: Mapping[str, irt.Item] = field(default_factory=dict)

    @property
    def items(self) -> irt.Items:
        """Every estimate, on the bank's scale."""
        if not self.link:
            return self.fit.items
        linked = self.fit.items.rescaled(self.link["slope"], self.link["intercept"])
        return irt.Items(self.averaged.get(item.code, item) for item in linked)


@dataclass(frozen=True)
class _Origin:
    version: int
    run: int


@dataclass(frozen=True)
class _Attempt:
    evidence: Evidence
    link: irt.Link
    flagged: tuple[str, ...] = ()
    other_input: str = ""


def fit_onto_scale(source: FitSource) -> LinkedFit:
    bank, choices = source.bank, source.settings.link
    if bank.scale_run_id is None:
        if choices.method or choices.design:
            raise Refusal(f"{bank} has no approved parameters, so there is no scale to link to.")
        return LinkedFit(source.fit())
    origins = _origins(source)
    base = source.common.items.select(origins)
    if strangers := sorted(set(choices.exclude) - set(source.common.items.codes)):
        raise Refusal(f"These are not common items, so they cannot be left out of the link: {name_some(strangers)}.")
    method = choices.method or (FIXED_ANCHOR if source.is_adaptive else default_method(rasch=bank.has_rasch_scale))
    if base and method == FIXED_ANCHOR and not choices.design:
        return _linked(source, _by_fixed_anchors(source, base), origins)
    fit = source.fit()
    if obstacle := _obstacle(source, fit, base):
        if choices.method or choices.design or source.parent:
            raise Refusal(obstacle)
        return LinkedFit(fit, warnings=[obstacle])
    comparable = base.select(code for code in base.codes if code in fit.items and code not in fit.held_back)
    if choices.design:
        return _linked(source, _by_candidates(source, fit, comparable), origins)
    return _linked(source, _by_common_items(source, fit, comparable, method), origins)


def _obstacle(source: FitSource, fit: Fit, base: irt.Items) -> str:
    """Why a free calibration cannot be linked, if it cannot."""
    if clash := unit_clash(source.bank, fit.items):
        return clash
    if source.settings.link.design:
        return ""
    if not base:
        return unconnected_message(source.administrations)
    if all(code in fit.held_back or code not in fit.items for code in base.codes):
        return f"Every common item is held back, so nothing is left to link through: {name_some(base.codes)}."
    return ""


def _origins(source: FitSource) -> dict[str, _Origin]:
    """The common items. When an approved run is linked again, the values that it gave the bank are no evidence."""
    versions = ParameterVersion.objects.filter(pk__in=source.common.version_ids)
    runs = dict(versions.values_list("pk", "run"))
    same_data: set[int] = set()
    if source.parent:
        own = {
            "result__fit__input_hash": source.parent.result["fit"]["input_hash"],
            "settings__model": source.settings.model,
        }
        same_data = set(source.bank.runs.filter(pk__in=set(runs.values()), **own).values_list("pk", flat=True))
    pairs = zip(source.common.items.codes, source.common.version_ids, strict=True)
    origins = {code: _Origin(version, runs[version]) for code, version in pairs if runs[version] not in same_data}
    if source.bank.scale_run_id in same_data:
        raise Refusal(f"These estimates define the scale of {source.bank}, so there is nothing to link them to.")
    return origins


def _evidence(source: FitSource, fit: Fit, base: irt.Items, displacements: dict[str, tuple[float, float]]) -> Evidence:
    stored = source.parent and source.parent.result["link"]
    layout = Layout(**stored["layout"]) if stored else describe_layout(source.responses, fit.items)
    return Evidence(fit, base, displacements, layout, source.bank.thresholds)


def _by_common_items(source: FitSource, fit: Fit, base: irt.Items, method: str) -> _Attempt:
    choices = source.settings.link
    exclude = [code for code in choices.exclude if code in base]
    screening = irt.screen_anchors(fit.items, base, method, thresholds=source.bank.thresholds, exclude=exclude)
    link = screening.dropping if choices.flagged_anchors == "drop" else screening.keeping
    return _Attempt(_evidence(source, fit, base.select(screening.statistics.codes), {}), link, screening.flagged)


def _by_fixed_anchors(source: FitSource, base: irt.Items) -> _Attempt:
    choices, codes = source.settings.link, source.responses.codes
    scores = source.scores(base)
    answered = np.bincount(scores.items, minlength=len(codes)) > 0
    common = answered & np.array([code in base for code in codes])
    seen = base.select(code for code, is_common in zip(codes, common, strict=True) if is_common)
    if not set(seen.codes) - set(choices.exclude):
        raise Refusal(f"No anchor is left that has responses: {name_some(base.codes)}.")
    found = irt.estimate_displacements(scores.keep_items(common), seen, thresholds=source.bank.thresholds)
    flagged = tuple(code for code in found.flagged if code not in choices.exclude)
    freed = {*choices.exclude, *(flagged if choices.flagged_anchors == "drop" else ())}
    anchors = [code for code in seen.codes if code not in freed]
    if not anchors:
        raise Refusal("Every anchor is flagged, so none is left to hold the scale.")
    displacements = dict(zip(seen.codes, zip(found.displacement, found.errors, strict=True), strict=True))
    evidence = _evidence(source, source.fit(seen.select(anchors)), seen, displacements)
    return _Attempt(evidence, evidence.link(FIXED_ANCHOR, anchors), flagged)


def _by_candidates(source: FitSource, fit: Fit, base: irt.Items) -> _Attempt:
    choices = source.settings.link
    link, other_input = link_through_candidates(source, fit, str(choices.design), str(choices.through))
    common = tuple(code for code in base.codes if code not in choices.exclude)
    return _Attempt(_evidence(source, fit, base, {}), replace(link, anchors=common), (), other_input)


def _linked(source: FitSource, attempt: _Attempt, origins: dict[str, _Origin]) -> LinkedFit:
    evidence, link, choices = attempt.evidence, attempt.link, source.settings.link
    if choices.design:
        design, doubts, cautions = f"{choices.design}, through {choices.through}", list(link.notes), []
        paths = _paths_through(source.bank.administrations.get(code=choices.through))
    else:
        design, doubts = _anchor_design(evidence, link), list(review.doubts(evidence, link))
        paths, cautions = _paths(evidence, link, origins), [*link.notes, *review.cautions(evidence, link)]
    record = LinkRecord(
        **link_fields(link),
        design=design,
        flagged=attempt.flagged,
        doubts=doubts,
        paths=paths,
        cut=cut_score(source.bank, source.administrations[0].exam),
        base=list(evidence.base),
        base_versions={code: origins[code].version for code in evidence.base.codes},
        base_positions=_earlier_positions(evidence, origins),
        displacements=evidence.displacements,
        layout=evidence.layout,
        other_input=attempt.other_input,
    )
    warnings = [*doubts, *cautions, *path_warnings(source.bank, record)]
    if choices.common_items == "keep" or evidence.fit.fixed:
        return LinkedFit(evidence.fit, plain(record), frozenset(link.anchors), warnings)
    averaged = irt.average_items([evidence.base.select(link.anchors), link.apply(evidence.new.select(link.anchors))])
    return LinkedFit(evidence.fit, plain(record), frozenset(), warnings, {item.code: item for item in averaged})


def _anchor_design(evidence: Evidence, link: irt.Link) -> str:
    scored = {code in evidence.layout.scored for code in link.anchors}
    return " and ".join("internal" if is_scored else "external" for is_scored in sorted(scored)) + " anchors"


def _paths(evidence: Evidence, link: irt.Link, origins: dict[str, _Origin]) -> list[PathRecord]:
    by_run = defaultdict(list)
    for code in link.anchors:
        by_run[origins[code].run].append(code)

    def alone(rank: int, codes: list[str]) -> irt.Link | None:
        if len(by_run) == 1 or rank >= _MOST_PATHS or len(codes) < FEWEST_TO_JUDGE:
            return None
        try:
            return replace(evidence.link(link.method, codes), anchors=(), notes=())
        except Refusal:  # Too few or too alike for this method, which says nothing against the whole link.
            return None

    ranked = enumerate(sorted(by_run.items(), key=lambda path: -len(path[1])))
    return [PathRecord(origin=run, anchors=len(codes), link=alone(rank, codes)) for rank, (run, codes) in ranked]


def _paths_through(administration: Administration) -> list[PathRecord]:
    calibrations = administration.runs.filter(kind="calibration").exclude(approved_at=None).order_by("approved_at")
    origin = calibrations.values_list("pk", flat=True).last() or administration.bank.scale_run_id
    return [PathRecord(origin=origin, anchors=1, link=None)] if origin else []


def _earlier_positions(evidence: Evidence, origins: dict[str, _Origin]) -> dict[str, float]:
    """Where each anchor stood in the fixed forms that gave it the bank's values."""
    if not evidence.layout.positions:
        return {}
    runs = {origins[code].run for code in evidence.base.codes}
    places = {run: mean_positions(Administration.objects.filter(runs=run, is_adaptive=False)) for run in runs}
    return {code: found[code] for code in evidence.base.codes if code in (found := places[origins[code].run])}
