"""Items that could take another's place in a form."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analysis.assembly.rules import SLACK, membership
from analysis.assembly.specification import Specification
from analysis.irt.arrays import Floats
from itembank.errors import Refusal

_THETA = np.linspace(-3, 3, 7)


@dataclass(frozen=True)
class Replacement:
    """`distance` is the root mean square difference in information on -3..3; `breaks` is what the form then misses."""

    item: str
    distance: float
    breaks: list[str]


def suggest_replacements(
    specification: Specification, form: Sequence[str], item: str, *, limit: int = 10
) -> list[Replacement]:
    """Those that leave the fewest limits broken come first, then those of the same content, then the most alike."""
    if item not in form:
        raise Refusal(f"{item} is not in the form.")
    catalogue = specification.catalogue
    rest, position = [code for code in form if code != item], catalogue.positions[item]
    vector = specification.vector(rest)
    usable = (specification.allowed(specification.rules) & (vector == 0))[: len(catalogue)]
    usable &= catalogue.scored == catalogue.scored[position]
    usable[position] = False
    information = specification.widened(catalogue.items.information(_THETA))[:, : len(catalogue)]
    distance = np.sqrt(((information - information[:, [position]]) ** 2).mean(axis=0))
    content = np.array(catalogue.content)
    order = np.lexsort((distance, content != content[position], _breakage(specification, vector)))
    return [
        Replacement(code, float(distance[at]), [c.constraint for c in specification.verify([*rest, code]) if not c.met])
        for at in order[usable[order]][:limit]
        for code in [catalogue.codes[at]]
    ]


def _breakage(specification: Specification, form: Floats) -> Floats:
    """How many more rows are broken once each item joins the form, with its stimulus if that is new."""
    size = len(specification.catalogue)
    matrix, lower, upper = specification.rows(specification.rules)
    stimuli = sparse.diags_array(1 - form[size:]) @ membership(list(specification.sets.values()), size)
    effects = sparse.coo_array(matrix[:, :size] + matrix[:, size:] @ stimuli)
    before, rows = matrix @ form, effects.row
    after = before[rows] + effects.data
    was_broken = (before < lower - SLACK) | (before > upper + SLACK)
    is_broken = (after < lower[rows] - SLACK) | (after > upper[rows] + SLACK)
    return np.bincount(effects.col, is_broken.astype(float) - was_broken[rows], minlength=size).astype(float)
