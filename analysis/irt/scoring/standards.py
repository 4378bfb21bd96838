"""A panel's judgements, carried onto the ability scale."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Floats
from analysis.irt.items import Items
from analysis.irt.scoring.methods import RESPONSE_PROBABILITY
from analysis.irt.scoring.score_tables import abilities_at_scores
from analysis.irt.scoring.true_scores import expected_score, score_moments, theta_at_score
from itembank.errors import Refusal, name_some


@dataclass(frozen=True)
class PanelStandard:
    """The panel's cut and each judge's, as theta and as the raw score expected on the items judged.

    `se` shows how much the cut would vary over panels of this size. It is NaN for one judge.
    """

    cut: float
    se: float
    raw_cut: float
    judge_cuts: Floats
    judge_raw_cuts: Floats


class Page(NamedTuple):
    """A page of an ordered item booklet: the theta at which `score` or more on the item becomes likely enough."""

    item: str
    score: int
    theta: float


def angoff(ratings: ArrayLike, items: Items) -> PanelStandard:
    """The theta at which the expected raw score equals the judges' mean total.

    `ratings` is judges x items: the score expected of a just qualified candidate, which for a binary item is
    the probability of a right answer. A judge who left items out (NaN) is placed by the items that they rated.
    The error is that of the judges' mean total, over the slope of the test characteristic curve.
    """
    ratings = _checked_ratings(ratings, items)
    totals = np.array([_total_on_all_items(row, items) for row in ratings])
    cut = theta_at_score(items, [totals.mean()])
    if np.isnan(cut[0]):
        raise Refusal(
            f"The judges' mean total, {totals.mean():.2f}, is expected at no ability: it is at or below the "
            "chance score, or a perfect score."
        )
    se = _error_of_mean(totals) / score_moments(items, cut)[2][0]
    return PanelStandard(
        float(cut[0]), float(se), float(totals.mean()), abilities_at_scores(items, totals).theta, totals
    )


def ordered_booklet(items: Items, response_probability: float = RESPONSE_PROBABILITY) -> list[Page]:
    """One page for each score above 0 on each item, easiest first. Guessing counts toward the probability."""
    if not 0 < response_probability < 1:
        raise Refusal(f"The response probability must be between 0 and 1, not {response_probability}.")
    points = items.category_scores
    steps = [(item, score) for item, row in enumerate(points) for score in np.unique(row[row > 0])]
    theta = np.empty(len(steps))
    for item in range(len(items)):
        own = [page for page, step in enumerate(steps) if step[0] == item]
        reaches = points[item] >= np.array([steps[page][1] for page in own])[:, None]
        theta[own] = _theta_reaching(items.select([item]), reaches, response_probability)
    if unplaced := sorted({items.codes[steps[page][0]] for page in np.flatnonzero(np.isnan(theta))}):
        raise Refusal(
            f"These items' curves never rise through a probability of {response_probability:.2f}, so they have no "
            f"place in the booklet: {name_some(unplaced)}."
        )
    pages = [Page(items.codes[item], int(score), float(at)) for (item, score), at in zip(steps, theta, strict=True)]
    return sorted(pages, key=lambda page: page.theta)


def bookmark(
    last_pages: Sequence[int], items: Items, *, response_probability: float = RESPONSE_PROBABILITY
) -> PanelStandard:
    """The median of the judges' cuts. Its error is sqrt(pi / 2) times that of their mean.

    Each judge names the last page of `ordered_booklet`, counted from 1, that a just qualified candidate would
    master. That page's theta is the judge's cut.
    """
    booklet = ordered_booklet(items, response_probability)
    if not len(last_pages) or any(page not in range(1, len(booklet) + 1) for page in last_pages):
        raise Refusal(f"Each judge needs a page from 1 to {len(booklet)}.")
    cuts = np.array([booklet[int(page) - 1].theta for page in last_pages])
    cut, se = float(np.median(cuts)), math.sqrt(math.pi / 2) * _error_of_mean(cuts)
    return PanelStandard(cut, se, float(expected_score(items, [cut])[0]), cuts, expected_score(items, cuts))


def _checked_ratings(ratings: ArrayLike, items: Items) -> Floats:
    ratings = np.asarray(ratings, dtype=float)
    if ratings.ndim != 2 or ratings.shape[1] != len(items) or not ratings.size or np.isnan(ratings).all(axis=1).any():
        raise Refusal(f"Ratings need a row for each judge, none empty, and a column for each of {len(items)} items.")
    highest = items.category_scores.max(axis=1)
    for judge, item in np.argwhere((ratings < 0) | (ratings > highest))[:1]:
        raise Refusal(
            f"A rating of {items.codes[item]} must be from 0 to {highest[item]:g}, not {ratings[judge, item]}."
        )
    return ratings


def _total_on_all_items(ratings: Floats, items: Items) -> float:
    rated = np.flatnonzero(~np.isnan(ratings))
    if len(rated) == len(items):
        return float(ratings.sum())
    theta = abilities_at_scores(items.select(rated.tolist()), [ratings[rated].sum()]).theta
    return float(expected_score(items, theta)[0])


def _error_of_mean(values: Floats) -> float:
    return float(values.std(ddof=1) / math.sqrt(len(values))) if len(values) > 1 else math.nan


def _theta_reaching(item: Items, reaches: np.ndarray, probability: float) -> Floats:
    """Bisect for the theta at which each row's categories have this probability in all."""

    def passed(theta: Floats) -> np.ndarray:
        return (item.probabilities(theta)[:, 0] * reaches[:, : item.category_scores.shape[1]]).sum(axis=1) > probability

    low, high = np.full(len(reaches), -1000.0), np.full(len(reaches), 1000.0)
    bracketed = passed(high) & ~passed(low)
    for _ in range(42):
        middle = (low + high) / 2
        above = passed(middle)
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    return np.where(bracketed, low, np.nan)
