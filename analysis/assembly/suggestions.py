"""Items that could join a form, or take another's place in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analysis.assembly.rules import membership
from analysis.assembly.specification import Specification
from analysis.irt.arrays import Flags, Floats
from itembank.errors import Refusal

_THETA = (-3, -2, -1, 0, 1, 2, 3)


@dataclass(frozen=True)
class Suggestion:
    """`breaks` are the constraints that the form would miss with the item."""

    item: str
    breaks: list[str]


def suggest_replacements(
    specification: Specification, form: Sequence[str], item: str, *, avoiding: Iterable[str] = (), limit: int = 10
) -> list[Suggestion]:
    """Those that keep the form nearest its blueprint come first; then those of the same content; then those whose
    information on -3..3 is most like the item's, by least squares."""
    if item not in form:
        raise Refusal(f"{item} is not in the form.")
    catalogue = specification.catalogue
    position = catalogue.positions[item]
    offered = catalogue.scored == catalogue.scored[position]
    offered[catalogue.locate([item, *avoiding])] = False
    information = _information(specification, _THETA)
    distance = ((information - information[:, [position]]) ** 2).sum(axis=0)
    elsewhere = np.array(catalogue.content) != catalogue.content[position]
    return _best(specification, [code for code in form if code != item], offered, (distance, elsewhere), limit)


def suggest_additions(
    specification: Specification, form: Sequence[str], among: Iterable[str], *, cut: float = 0.0, limit: int = 10
) -> list[Suggestion]:
    """Those that bring the form nearest its blueprint come first, and then the most informative at the cut."""
    offered = np.zeros(len(specification.catalogue), dtype=bool)
    offered[specification.catalogue.locate(among)] = True
    return _best(specification, form, offered, (-_information(specification, [cut])[0],), limit)


def _information(specification: Specification, theta: Sequence[float]) -> Floats:
    return specification.widened(specification.catalogue.items.information(theta))[:, : len(specification.catalogue)]


def _best(
    specification: Specification, form: Sequence[str], offered: Flags, keys: Sequence[Floats], limit: int
) -> list[Suggestion]:
    """The last of `keys` counts most, after the blueprint."""
    catalogue, vector = specification.catalogue, specification.vector(form)
    barred = ~specification.allowed(specification.rules)[: len(catalogue)]
    order = np.lexsort((*keys, _straying(specification, vector).round(6), barred))
    codes = [catalogue.codes[at] for at in order[(offered & (vector[: len(catalogue)] == 0))[order]][:limit]]
    return [
        Suggestion(code, [check.constraint for check in specification.verify([*form, code]) if not check.met])
        for code in codes
    ]


def _straying(specification: Specification, form: Floats) -> Floats:
    """How much further from its limits, in items, the form is once each item joins it, with its stimulus if new."""
    size = len(specification.catalogue)
    matrix, lower, upper = specification.rows(specification.rules)
    stimuli = sparse.diags_array(1 - form[size:]) @ membership(list(specification.sets.values()), size)
    effects = sparse.coo_array(matrix[:, :size] + matrix[:, size:] @ stimuli)
    rows, before = effects.row, matrix @ form
    after = before[rows] + effects.data
    was = np.abs(before - np.clip(before, lower, upper))
    now = np.abs(after - np.clip(after, lower[rows], upper[rows]))
    one_item = np.maximum(abs(matrix).max(axis=1).toarray().ravel(), 1e-12)
    return np.bincount(effects.col, (now - was[rows]) / one_item[rows], minlength=size).astype(float)
