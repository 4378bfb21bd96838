"""What a drift run stores about one item."""

from dataclasses import dataclass, field
from math import hypot
from typing import Any

from itembank.models import Revision
from itembank.reports.description import Series, Tone

_TONES: dict[str, Tone] = {"act": "bad", "watch": "caution", "": "neutral"}


@dataclass(frozen=True)
class Track:
    """An item's estimates in the periods in which it was given. `flags` are "", "watch" or "act"."""

    item: str
    item_id: int
    bank_difficulty: float
    periods: list[int] = field(default_factory=list)
    displacements: list[float] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)
    responses: list[int] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    @property
    def flag(self) -> str:
        """Whether the bank's value is wrong for the latest period."""
        return self.flags[-1]

    @property
    def tone(self) -> Tone:
        return _TONES[self.flag]

    @property
    def change(self) -> tuple[float, float]:
        """From the first period to the latest, with its standard error."""
        return self.displacements[-1] - self.displacements[0], hypot(self.errors[-1], self.errors[0])

    def series(self, periods: list[dict[str, Any]]) -> Series:
        """Against the date, or against the period's number if two share a date, as undated imports do."""
        days = [period["day"] for period in periods]
        places = days if len(set(days)) == len(days) else list(range(1, len(days) + 1))
        return Series(
            self.item,
            [places[period] for period in self.periods],
            [self.bank_difficulty + displacement for displacement in self.displacements],
            "line-points",
            [periods[period]["name"] for period in self.periods],
            [1.96 * error for error in self.errors],
        )


def track_key(revision: Revision) -> str:
    """A change of substance starts a new track."""
    return "item{}generation{}".format(*revision.lineage)
