"""What is stored of an item analysis: a record of each item, and its curves."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from analysis import irt
from analysis.irt.arrays import Floats
from analysis.irt.diagnostics.curves import PosteriorCurves
from analysis.irt.diagnostics.evidence import GroupComparison
from analysis.irt.diagnostics.model_fit import ModelFit
from analysis.item_analysis.inputs import Inputs
from analysis.item_analysis.wording import key_text
from analysis.loading.columns import Column

Record = dict[str, Any]

NO_OPTION = "Omitted or other"
# A curve is drawn where the posteriors at a point add up to this many candidates.
MIN_CANDIDATES_AT_POINT = 3


def item_records(analysis: irt.ItemAnalysis, inputs: Inputs) -> list[Record]:
    responses, classical = inputs.responses, analysis.classical
    correlations = ("point_biserial", "corrected_point_biserial", "biserial", "corrected_biserial")
    records = rows(
        item=responses.codes,
        role=np.where(inputs.scored, "scored", "pretest"),
        key=[key_text(column.marking) for column in responses.columns],
        max_score=analysis.criterion.maxima,
        **_fields(classical, "responses", "mean", "p", *correlations, "alpha_if_deleted"),
        omitted=inputs.per_item(responses.omitted) / inputs.presented_counts,
        not_reached=inputs.per_item(responses.not_reached) / inputs.presented_counts,
        **dict(zip(("mean_seconds", "median_seconds", "slow_seconds"), inputs.seconds().T, strict=True)),
    )
    findings = defaultdict(list)
    for finding in analysis.findings:
        findings[finding.item].append(finding)
    comparisons = [_dif(comparison) for comparison in analysis.comparisons]
    fits = _fit(analysis.fit) if analysis.fit else {}
    for place, (record, column) in enumerate(zip(records, responses.columns, strict=True)):
        # Once everyone has credit, the item's statistics describe the remedy and not the item.
        own = [] if column.marking.credits_all else findings[column.code]
        record["flags"] = [finding.reason for finding in own]
        record["flag_kinds"] = [finding.kind for finding in own]
        record["suggested_key"] = next((finding.option for finding in own if finding.kind == "key"), None)
        record["options"] = _options(analysis, place, column, inputs.option_names[place])
        record["fit"] = fits.get(column.code)
        record["dif"] = comparisons[0][place] if comparisons else None
        record["dif_by_group"] = [comparison[place] for comparison in comparisons[1:]]
    return records


def item_curves(analysis: irt.ItemAnalysis, records: list[Record]) -> list[Record]:
    """What each item's page draws. Every list but the residuals follows `theta`."""
    fit, curves, options = analysis.fit, analysis.curves, analysis.option_curves
    if not (fit and curves and options):
        return [{} for _ in records]
    modelled, expected = fit.items.positions, fit.items.expected_scores(curves.theta).T
    observed, shares, residuals = _drawn(curves, curves.mean_scores), options.proportions.round(4), fit.residuals
    chances, groups = fit.items.probabilities(curves.theta), {}
    for posterior in filter(None, (comparison.posterior for comparison in analysis.comparisons)):
        groups[posterior.statistics.reference] = _drawn(posterior.reference, posterior.reference.mean_scores)
        groups[posterior.statistics.focal] = _drawn(posterior.focal, posterior.focal.mean_scores)

    def of_item(place: int, record: Record) -> Record:
        shown, model = ~np.isnan(observed[place]), modelled.get(record["item"])
        drawn = {
            "theta": curves.theta[shown].round(3),
            "observed": observed[place, shown],
            "options": [shares[place, each["number"], shown] if each["count"] else [] for each in record["options"]],
            "groups": [{"name": name, "observed": values[place, shown]} for name, values in groups.items()],
        }
        if model is None:
            return drawn
        by_group = {"theta": residuals.theta[model].round(3), "standardised": residuals.standardised[model].round(3)}
        if (top := record["max_score"]) > 1:
            drawn["model_scores"] = chances[shown, model, : top + 1].T.round(4)
        return drawn | {"model": expected[model, shown].round(4), "residuals": by_group}

    return [of_item(place, record) for place, record in enumerate(records)]


def rows(**columns: Iterable[Any]) -> list[Record]:
    lists = [column.tolist() if isinstance(column, np.ndarray) else column for column in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def _fields(result: object, *names: str) -> dict[str, Any]:
    return {name: getattr(result, name) for name in names}


def _drawn(curves: PosteriorCurves, values: Floats) -> Floats:
    return np.where(curves.candidates >= MIN_CANDIDATES_AT_POINT, values, np.nan).round(4)


def _options(analysis: irt.ItemAnalysis, place: int, column: Column, names: list[str]) -> list[Record]:
    options = analysis.options
    assert options is not None
    labels = names or [f"Score {score}" for score in range(column.max_score + 1)]

    def record(number: int, label: str) -> Record:
        keyed = bool(number and names and not column.marking.credits_all and column.marking.score(label, 1))
        named = {"option": label, "number": number, "keyed": keyed}
        if number >= options.counts.shape[1] or not options.counts[place, number]:
            return named | {"count": 0, "proportion": 0.0, "mean_ability": None, "correlation": None, "by_group": []}
        measures = {
            name: getattr(options, name)[place, number] for name in ("proportion", "mean_ability", "correlation")
        }
        return named | {
            "count": options.counts[place, number],
            **measures,
            "by_group": options.by_group[place, number].round(4),
        }

    listed = [record(number, label) for number, label in enumerate(labels, 1)]
    return [*listed, record(0, NO_OPTION)] if options.counts[place, 0] else listed


def _dif(comparison: GroupComparison) -> list[Record]:
    matched, logistic = comparison.matched, comparison.logistic
    sizes = ("reference_count", "focal_count", "odds_ratio", "delta", "se_delta", "smd", "effect_size")
    records = rows(**_fields(matched, *sizes, "chi_square", "p_value", "favours"), **{"class": matched.classes})
    tests = ("uniform_chi_square", "nonuniform_chi_square", "p_value", "r_squared_change")
    others = {"logistic": rows(**_fields(logistic, *tests), **{"class": logistic.classes})}
    if comparison.posterior:
        posterior = comparison.posterior.statistics
        measures = _fields(posterior, "delta", "se_delta", "smd", "effect_size", "p_value", "favours")
        others["posterior"] = rows(**measures, **{"class": posterior.classes})
    groups = {"reference": matched.reference, "focal": matched.focal, "posterior": None}
    return [groups | record | other for record, other in zip(records, rows(**others), strict=True)]


def _fit(fit: ModelFit) -> dict[str, Record]:
    provisional = set(fit.provisional)
    records = rows(
        model=[item.model for item in fit.items],
        parameters=[dict(item.values) for item in fit.items],
        provisional=[code in provisional for code in fit.items.codes],
        rmsd=fit.residuals.rmsd,
        mean_absolute_residual=fit.residuals.mean_absolute,
        **_fields(fit.mean_squares, "infit", "outfit", "z_infit", "z_outfit"),
        s_x2=fit.s_x2.statistic,
        **_fields(fit.s_x2, "df", "p_value", "rmsea"),
    )
    return dict(zip(fit.items.codes, records, strict=True))
