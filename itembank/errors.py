"""The errors that users are meant to see."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

MAX_PROBLEMS_LISTED = 1000


@dataclass(frozen=True, slots=True)
class Problem:
    """One fault in a table. `row` counts as a spreadsheet does, from the file's first line."""

    reason: str
    row: int | None = None
    column: str | None = None
    value: str | None = None

    def __str__(self) -> str:
        place = [
            f"row {self.row}" if self.row is not None else "",
            f"column {self.column}" if self.column is not None else "",
            f"value {self.value[:80]!r}" if self.value is not None else "",
        ]
        where = ", ".join(filter(None, place))
        return f"{where}: {self.reason}" if where else self.reason


class Refusal(ValueError):
    """The request cannot be met as it stands. The message names the cause, and nothing has changed."""

    def __init__(self, message: str, problems: Iterable[Problem] = ()) -> None:
        super().__init__(message)
        self.message = message
        remaining = iter(problems)
        self.problems = list(islice(remaining, MAX_PROBLEMS_LISTED))
        self.has_more_problems = next(remaining, None) is not None

    def __str__(self) -> str:
        lines = [self.message, *(f"  {problem}" for problem in self.problems)]
        if self.has_more_problems:
            lines.append(f"  Only the first {MAX_PROBLEMS_LISTED:,} problems are listed.")
        return "\n".join(lines)


class Forbidden(Refusal):
    """The actor's roles in this bank do not allow the action."""


class Conflict(Refusal):
    """The request is well formed, but does not fit the state that things are in."""


def name_some(names: Sequence[str], limit: int = 20) -> str:
    """Join names for a message, counting those past `limit`."""
    shown = ", ".join(names[:limit])
    return f"{shown} and {len(names) - limit:,} more" if len(names) > limit else shown
