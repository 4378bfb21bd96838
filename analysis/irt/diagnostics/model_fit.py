"""The parameters against which an item analysis judges fit, and every measure of that fit."""

from dataclasses import dataclass

import numpy as np

from analysis.irt.arrays import Floats, Integers
from analysis.irt.calibration.fit import calibrate
from analysis.irt.diagnostics import dependence
from analysis.irt.diagnostics.criterion import Criterion
from analysis.irt.diagnostics.curves import Posteriors
from analysis.irt.diagnostics.mean_squares import MeanSquares, response_fit
from analysis.irt.diagnostics.residuals import Residuals, group_residuals
from analysis.irt.diagnostics.s_x2 import SummedScoreFit, booklet_fit
from analysis.irt.items import Items
from analysis.irt.population import Population
from analysis.irt.scores import Scores
from analysis.irt.scoring.abilities import estimate_abilities
from itembank.errors import Refusal, name_some

# An item is calibrated for the analysis only if it has this many responses.
MIN_RESPONSES = 30


@dataclass(frozen=True)
class Model:
    """`items` and `scores` cover the `columns` that have parameters. `theta` is WLE."""

    items: Items
    provisional: list[str]
    columns: Integers
    scores: Scores
    theta: Floats
    posteriors: Posteriors


@dataclass(frozen=True)
class ModelFit:
    """Arrays follow `items`, which are in the analysis at `columns`. `provisional` were calibrated for it alone.

    `candidates` and `lz` are person fit. `length` is the mean number of these items that a candidate took.
    """

    items: Items
    provisional: list[str]
    columns: Integers
    population: Population
    length: float
    residuals: Residuals
    mean_squares: MeanSquares
    s_x2: SummedScoreFit
    q3: dependence.Q3
    scree: dependence.Scree | None
    candidates: MeanSquares
    lz: Floats


def working_model(criterion: Criterion, codes: list[str], known: Items, model: str, warnings: list[str]) -> Model:
    """Keep the known parameters that describe these scores, and calibrate the other items beside them."""
    responses = criterion.counts.sum(axis=1)
    anchors = Items(
        known[code]
        for code, count, maximum in zip(codes, responses, criterion.maxima, strict=True)
        if count and code in known and len(known[code].locations) == maximum
    )
    anchored = np.array([code in anchors for code in codes])
    wanted = ~anchored & (responses >= MIN_RESPONSES) & ((criterion.counts > 0).sum(axis=1) > 1)
    items = anchors
    if wanted.any():
        used = anchored | wanted
        scores, names = criterion.scores.keep_items(used), np.array(codes)[used].tolist()
        try:
            fit = calibrate(scores, model, codes=names, anchors=anchors, standard_errors=False)
        except Refusal as refusal:
            if not len(anchors):
                raise
            warnings.append(f"Items without parameters have no fit statistics. {refusal}")
        else:
            warnings.extend(f"Provisional calibration: {warning}" for warning in fit.warnings)
            # A category that nobody reached would leave an item with too low a maximum.
            maxima = dict(zip(codes, criterion.maxima.tolist(), strict=True))
            items = Items(item for item in fit.items if len(item.locations) == maxima[item.code])
    if not len(items):
        raise Refusal(f"No item has parameters, or {MIN_RESPONSES} responses that vary.")
    modelled = np.array([code in items for code in codes])
    if left := np.array(codes)[wanted & ~modelled].tolist():
        warnings.append(f"These items could not be calibrated, so their fit is not judged: {name_some(left)}.")
    scores = criterion.scores.keep_items(modelled)
    theta = estimate_abilities(scores, items, "wle").theta
    provisional = [code for code in items.codes if code not in anchors]
    return Model(items, provisional, np.flatnonzero(modelled), scores, theta, Posteriors.of(scores, items, theta))


def assess_fit(model: Model, criterion: Criterion) -> ModelFit:
    scores, items, population = model.scores, model.items, model.posteriors.population
    whole = len(items) == criterion.scores.item_count or criterion.theta is not None
    booklets = criterion.booklets if whole else Criterion.of(scores, scored=criterion.scored[model.columns]).booklets
    at_estimates = response_fit(scores, items, model.theta)
    return ModelFit(
        items=items,
        provisional=model.provisional,
        columns=model.columns,
        population=population,
        length=len(scores.values) / len(model.posteriors.candidates),
        residuals=group_residuals(model.posteriors, scores, items),
        mean_squares=at_estimates.items,
        s_x2=booklet_fit(booklets, items, population),
        q3=dependence.q3(scores, items, model.posteriors.means(scores.candidate_count)),
        scree=dependence.booklet_scree(booklets[0], items, population, seed=0) if booklets else None,
        candidates=at_estimates.candidates,
        lz=at_estimates.lz,
    )
