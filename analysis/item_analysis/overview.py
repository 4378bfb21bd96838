"""What is stored of an item analysis about the test as a whole."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis import irt
from analysis.irt.arrays import Floats
from analysis.irt.diagnostics.classical import ClassicalStatistics
from analysis.irt.diagnostics.dependence import Q3
from analysis.irt.diagnostics.findings import MIN_PAIR_CANDIDATES
from analysis.irt.diagnostics.model_fit import ModelFit
from analysis.item_analysis.inputs import Inputs
from analysis.item_analysis.records import Record, rows
from analysis.loading.columns import Column
from itembank.item_types import ITEM_TYPES
from itembank.models import Item

PAIRS_LISTED = SITTINGS_LISTED = 25
# One candidate in a hundred falls below this when the model holds.
LOW_LZ = -2.326


def overview(analysis: irt.ItemAnalysis, inputs: Inputs) -> Record:
    classical, criterion = analysis.classical, analysis.criterion
    abilities = criterion.ability[~np.isnan(criterion.ability)]
    if analysis.is_adaptive:
        measure, distribution = "Theta", _histogram(abilities)
    else:
        same_items = len(classical.booklets) == 1 and classical.booklets[0].candidates == len(abilities)
        measure = "Total score" if same_items else "Adjusted total score"
        levels, counts = np.unique(np.rint(abilities), return_counts=True)
        distribution = {"x": levels, "counts": counts}
    return {
        "candidates": criterion.scores.candidate_count,
        "adaptive": analysis.is_adaptive,
        "alpha": classical.alpha,
        "sem": classical.sem,
        "booklets": classical.booklets,
        "measure": measure,
        "distribution": distribution,
        "fit": analysis.fit and _fit(analysis.fit, classical, inputs),
    }


def classifications(columns: Sequence[Column], classical: ClassicalStatistics) -> dict[str, np.ndarray]:
    """Each item's label under each heading of Hambleton and Swaminathan's Tables 9-5 and 9-6, or ""."""
    items = Item.objects.filter(pk__in=[column.revision.item_id for column in columns], content__isnull=False)
    content = dict(items.values_list("code", "content__code"))
    formats = np.array([ITEM_TYPES[column.revision.item_type].title for column in columns], dtype=object)
    formats[[column.max_score > 1 for column in columns]] += ", several points"
    difficulty = np.where(classical.p < 0.5, "Hard (p under 0.5)", "Easy (p from 0.5)").astype(object)
    biserial = classical.corrected_biserial
    bands = ["Biserial 0.3 or less", "Biserial 0.3 to 0.6", "Biserial over 0.6"]
    return {
        "Content": np.array([content.get(column.code, "") for column in columns]),
        "Format": formats,
        "Difficulty": difficulty,
        "Discrimination": np.select([biserial <= 0.3, biserial <= 0.6, biserial > 0.6], bands, ""),
        **({"Difficulty and format": difficulty + ": " + formats} if len(set(formats)) > 1 else {}),
    }


def associations(labels: dict[str, np.ndarray], columns: np.ndarray, mean_absolute: Floats) -> list[Record]:
    found = {name: irt.residual_association(mean_absolute, each[columns].tolist()) for name, each in labels.items()}
    return [{"name": name, **vars(association)} for name, association in found.items() if association.df]


def _fit(fit: ModelFit, classical: ClassicalStatistics, inputs: Inputs) -> Record:
    labels = classifications(inputs.responses.columns, classical)
    return {
        "provisional": len(fit.provisional),
        "items": len(fit.items),
        "models": sorted({item.model for item in fit.items}),
        "mean": fit.population.mean,
        "sd": fit.population.sd,
        "residual_distribution": fit.residuals.distribution,
        "associations": associations(labels, fit.columns, fit.residuals.mean_absolute),
        "mean_q3": fit.q3.mean,
        "pairs": _pairs(fit.q3, fit.items.codes),
        "scree": fit.scree and {**vars(fit.scree), "dimensions": fit.scree.dimensions},
        "person_fit": _person_fit(fit, inputs.responses.sitting_ids),
    }


def _pairs(q3: Q3, codes: Sequence[str]) -> list[Record]:
    first, second = np.nonzero(np.triu((q3.candidates >= MIN_PAIR_CANDIDATES) & np.isfinite(q3.correlations), 1))
    top = np.argsort(-q3.correlations[first, second], kind="stable")[:PAIRS_LISTED]
    pair, names = (first[top], second[top]), np.array(codes)[q3.items]
    return rows(first=names[pair[0]], second=names[pair[1]], q3=q3.correlations[pair], candidates=q3.candidates[pair])


def _person_fit(fit: ModelFit, sitting_ids: Sequence[Any]) -> Record:
    judged, low = np.isfinite(fit.lz), np.flatnonzero(fit.lz < LOW_LZ)
    worst = low[np.argsort(fit.lz[low], kind="stable")[:SITTINGS_LISTED]]
    squares = {"infit": fit.candidates.infit[worst], "outfit": fit.candidates.outfit[worst]}
    return {
        "judged": judged.sum(),
        "low": len(low),
        "distribution": _histogram(np.clip(fit.lz[judged], -6, 6)),
        "worst": rows(sitting=[sitting_ids[row] for row in worst], lz=fit.lz[worst], **squares),
    }


def _histogram(values: Floats) -> Record:
    counts, edges = np.histogram(values, 40)
    return {"x": (edges[:-1] + edges[1:]) / 2, "counts": counts}
