"""Relative efficiency, and Lord's eight what-if revisions of a test (Hambleton & Swaminathan, section 11.3)."""

from collections.abc import Collection
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Floats
from analysis.irt.items import Items
from itembank.errors import Refusal

Scoring = Literal["pattern", "raw"]


def relative_efficiency(form: Items, baseline: Items, theta: ArrayLike, *, scoring: Scoring = "pattern") -> Floats:
    """I(form) / I(baseline): how many times as long the baseline must be to measure as well.

    `pattern` takes the test information. `raw` takes the information of the raw score, (d E[X] / d theta)^2 / Var(X).
    """
    return _information(form, 1.0, theta, scoring) / _information(baseline, 1.0, theta, scoring)


def what_ifs(
    form: Items, theta: ArrayLike, *, group: Collection[str] = (), scoring: Scoring = "pattern"
) -> dict[str, Floats]:
    """The efficiency of each revision relative to `form`, by its description.

    The fifth replaces the items in `group`, and is left out unless that is some of the form but not all. A form of
    under ten items changes half of them where a longer one changes five.
    """
    if len(form) < 2 or np.isnan(form.difficulty).any():
        raise Refusal("What-if revisions need two items or more, each with a difficulty.")
    length, few = len(form), min(5, len(form) // 2)
    rank = form.difficulty.argsort(kind="stable").argsort()
    first_medium = (length - few) // 2
    medium = (first_medium <= rank) & (rank < first_medium + few)
    others = np.array([code not in group for code in form.codes])
    median = float(np.median(form.difficulty))
    levelled = Items(item.rescaled(1.0, median - item.difficulty) for item in form)
    revisions: dict[str, tuple[Items, ArrayLike]] = {
        "1. Remove a random half": (form, 0.5),
        f"2. Add {few} like the easiest": (form, 1.0 + (rank < few)),
        f"3. Remove {few} of medium difficulty": (form, ~medium),
        f"4. Replace {few} medium by very easy": (form, ~medium + few * (rank == 0)),
        "5. Replace the group by typical others": (form, others * length / max(others.sum(), 1)),
        "6. Remove the easiest half": (form, rank >= length // 2),
        "7. Remove the hardest half": (form, rank < length - length // 2),
        "8. Make every item medium": (levelled, 1.0),
    }
    original = _information(form, 1.0, theta, scoring)
    return {
        name: _information(items, copies, theta, scoring) / original
        for name, (items, copies) in revisions.items()
        if not name.startswith("5") or 0 < others.sum() < length
    }


def _information(items: Items, copies: ArrayLike, theta: ArrayLike, scoring: Scoring) -> Floats:
    """The information of a test with so many copies of each item."""
    if not len(items):
        raise Refusal("A form with no calibrated item has no information to compare.")
    if scoring not in ("pattern", "raw"):
        raise Refusal(f"Scoring is pattern or raw, not {scoring!r}.")
    counts = np.broadcast_to(np.asarray(copies, dtype=float), len(items))
    if scoring == "pattern":
        return items.information(theta) @ counts
    p, first, _ = items.terms(theta)
    deviations = items.category_scores - items.expected_scores(theta)[:, :, None]
    slopes, variances = (p * first * deviations).sum(axis=2), (p * deviations**2).sum(axis=2)
    return (slopes @ counts) ** 2 / (variances @ counts)
