"""The rows of a conversion table, and what a difference in equated scores is worth."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis import irt
from analysis.irt.arrays import Floats
from analysis.scoring.fixed_form import FixedForm
from analysis.scoring.reporting import Standard
from itembank.plain import plain

COLUMNS = ("raw", "equated", "equating_se", "theta", "se", "reported", "reported_se", "level", "passed")


def base_ladder(base: FixedForm) -> irt.Abilities | None:
    """What each raw score on the base form is worth: by its newest table, or else by its parameters."""
    table = base.form.conversion_tables.select_related("run").order_by("number").last()
    if table and base.fits(table) and table.rows[0]["theta"] is not None:
        return irt.Abilities(*np.array([(row["theta"], row["se"]) for row in table.rows], dtype=float).T)
    return irt.summed_score_table(base.items) if base.is_calibrated else None


def through(ladder: irt.Abilities, scores: Floats) -> irt.Abilities:
    """Read a ladder between its rungs. Scores past its ends take the ends."""
    rungs = np.arange(len(ladder.theta))
    return irt.Abilities(np.interp(scores, rungs, ladder.theta), np.interp(scores, rungs, ladder.se))


def table_rows(
    equating: irt.Equating | None, abilities: irt.Abilities | None, standard: Standard | None
) -> list[dict[str, Any]]:
    """One row for each raw score, with None in the columns that cannot be filled."""
    columns: dict[str, Any] = {}
    if equating:
        columns |= {"equated": equating.equivalents, "equating_se": equating.errors}
    if abilities:
        # A higher raw score is never worth less.
        theta = np.fmax.accumulate(abilities.theta)
        columns |= {"theta": theta, "se": abilities.se}
        if standard:
            columns |= {
                "reported": standard.reported(theta),
                "reported_se": standard.reporting.scale.slope * abilities.se,
                "level": standard.levels(theta) if standard.reporting.levels else None,
                "passed": standard.passes(theta),
            }
    filled = {name: cells for name, cells in plain(columns).items() if cells is not None}
    return [
        dict.fromkeys(COLUMNS) | dict(zip(filled, cells, strict=True)) | {"raw": raw}
        for raw, cells in enumerate(zip(*filled.values(), strict=True))
    ]


@dataclass(frozen=True)
class Points:
    """Expresses differences in reported score points, or in the base form's raw points where nothing is reported."""

    ladder: irt.Abilities | None
    standard: Standard | None

    @property
    def unit(self) -> str:
        return "reported score points" if self.ladder and self.standard else "raw score points"

    def of(self, differences: Floats, at: Floats) -> Floats:
        """What these differences in the base form's raw score are worth at these scores."""
        if not (self.ladder and self.standard):
            return differences
        moved = through(self.ladder, at + differences).theta - through(self.ladder, at).theta
        return self.standard.reporting.scale.slope * moved
