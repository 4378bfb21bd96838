"""Each sitting's scores, worked out from its responses."""

from dataclasses import dataclass, replace

import numpy as np

from analysis import irt
from analysis.irt.arrays import Flags, Floats, Integers
from analysis.irt.scores import NOT_PRESENTED
from analysis.irt.scoring.subscores import Subscore, raw_scores
from analysis.loading.categories import category_scores
from analysis.loading.parameters import Parameters, load_current_for
from analysis.loading.responses import Responses
from analysis.scoring.fixed_form import FixedForm
from itembank.errors import Refusal, name_some
from itembank.models import ConversionTable
from itembank.models.content import content_paths
from itembank.models.sittings import NOT_REACHED


@dataclass(frozen=True)
class SittingScores:
    """One entry for each sitting, with NaN for no score."""

    raw: Floats
    abilities: irt.Abilities
    subscores: dict[str, Subscore]
    parameters: Parameters
    warnings: list[str]

    @property
    def scored(self) -> Flags:
        return np.isfinite(self.raw) | np.isfinite(self.abilities.theta)


def score_form(
    fixed: FixedForm, responses: Responses, table: ConversionTable | None, estimator: str, population: irt.Population
) -> SittingScores:
    """By the conversion table if there is one, and otherwise by response pattern."""
    found = fixed.scores(responses)
    raw = np.where(found.sat, found.raw, np.nan)
    scores = irt.Scores.of(np.where(found.sat[:, None], _categories(fixed, responses, found.matrix), -1))
    if table is None:
        abilities, warnings = _estimate(scores, fixed.items, estimator, population)
    else:
        if found.raw.max() >= len(table.rows):
            raise Refusal(f"{table} ends at {len(table.rows) - 1}, but a sitting has a raw score of {found.raw.max()}.")
        ladder = np.array([(row["theta"], row["se"]) for row in table.rows], dtype=float)
        abilities, warnings = irt.Abilities(*np.where(found.sat, ladder[found.raw].T, np.nan)), []
    subscores = irt.subscores(scores, fixed.items, fixed.areas) if fixed.is_calibrated else {}
    return SittingScores(raw, abilities, subscores, fixed.parameters, warnings)


def score_booklets(responses: Responses, estimator: str, population: irt.Population) -> SittingScores:
    """From the scored items that each candidate reached, at the bank's current parameters."""
    parameters = load_current_for(column.revision for column in responses.columns)
    items = parameters.items
    # A pretest item counts for no more than one that was not reached.
    operational = replace(
        responses, answers=np.where(responses.pretest, responses.answer_values.index(NOT_REACHED), responses.answers)
    )
    counted = category_scores(operational, [item.code for item in items if item.model == "nominal"])
    calibrated = np.array([code in items for code in responses.codes])
    scores = counted.keep_items(calibrated)
    if not len(scores.values):
        raise Refusal("None of the scored items that these candidates answered has approved parameters.")
    abilities, warnings = _estimate(scores, items, estimator, population)
    answered = np.bincount(counted.items, minlength=counted.item_count) > 0
    if left_out := [responses.codes[column] for column in np.flatnonzero(answered & ~calibrated)]:
        warnings.append(f"Left out, as they have no approved parameters: {name_some(left_out)}.")
    paths = content_paths(responses.administrations[0].bank)
    areas = ["".join(paths[each.revision.item.content_id][:1]) for each in responses.columns if each.code in items]
    raw = np.where(np.isnan(abilities.theta) | responses.is_adaptive, np.nan, raw_scores(scores, items)[0])
    return SittingScores(raw, abilities, irt.subscores(scores, items, areas), parameters, warnings)


def _estimate(
    scores: irt.Scores, items: irt.Items, estimator: str, population: irt.Population
) -> tuple[irt.Abilities, list[str]]:
    abilities = irt.estimate_abilities(scores, items, estimator, population=population)
    endless = np.isinf(abilities.theta)
    if not endless.any():
        return abilities, []
    finite = irt.estimate_abilities(scores.keep_candidates(endless), items, "wle")
    abilities.theta[endless], abilities.se[endless] = finite.theta, finite.se
    return abilities, [f"{endless.sum():,} sittings have no finite ML estimate, and were given the WLE."]


def _categories(fixed: FixedForm, responses: Responses, matrix: Integers) -> Integers:
    """The scores, but the chosen option for a nominal item. No answer counts as its weakest candidates' choice."""
    nominal = {item.code: item for item in fixed.parameters.items if item.model == "nominal"}
    if not nominal:
        return matrix
    chosen, categories = category_scores(responses, nominal).matrix(), matrix.copy()
    for code, item in nominal.items():
        position = fixed.codes.index(code)
        given = chosen[:, responses.codes.index(code)] if code in responses.codes else NOT_PRESENTED
        categories[:, position] = np.where(given == NOT_PRESENTED, np.argmin(item.numbered("slope")), given)
        if fixed.markings[position].credits_all:
            categories[:, position] = np.argmax(item.category_scores)
    return categories
