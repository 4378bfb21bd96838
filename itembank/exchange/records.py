"""What a file says, whatever its format. Readers make these, and the import actions take them.

A reader notes what it could not read in `problems` and goes on, so that the action can list those
together with whatever the bank refuses.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from itembank.errors import Problem

MAX_ITEMS = 100_000
MAX_RESPONSES = 25_000_000
MAX_SCORE = 100

# As in `Revision.options`.
Option = dict[str, str]
# An item's name under "item", and why it was left out under "reason".
Skip = dict[str, str]


@dataclass(frozen=True)
class ItemRecord:
    """What is left empty stays as the bank has it. Texts are Markdown, and `key` is as `write_key` writes it.

    Options that are given as texts alone are lettered from A. The texts are empty if they are held elsewhere.
    """

    code: str
    stem: str = ""
    options: Sequence[str | Option] = ()
    key: str = ""
    item_type: str = ""
    max_score: int | None = None
    rationale: str = ""
    content: str = ""
    stimulus: str = ""
    enemies: Sequence[str] = ()
    attributes: Mapping[str, str] = field(default_factory=dict)
    row: int | None = None
    stimulus_text: str = ""
    unit: str = ""
    rubric: Sequence[dict[str, Any]] = ()
    references: str = ""
    # True if the record says all that a candidate sees, so that what it leaves out is gone.
    complete: bool = False
    # Where `code` was made from the stem: the code to use if the bank has another question with that stem.
    spare_code: str = ""

    @property
    def lettered_options(self) -> list[Option]:
        return [
            {"id": chr(ord("A") + place), "text": option} if isinstance(option, str) else option
            for place, option in enumerate(self.options)
        ]


@dataclass(frozen=True)
class FormRecord:
    code: str
    # Item codes in order, each with its `ItemRole`.
    roles: Mapping[str, str]


@dataclass(frozen=True)
class ItemBatch:
    items: Sequence[ItemRecord]
    source: str = ""
    problems: Sequence[Problem] = ()
    skipped: Sequence[Skip] = ()
    warnings: Sequence[str] = ()
    # Checked images, by the name that the texts use.
    images: Mapping[str, bytes] = field(default_factory=dict)
    forms: Sequence[FormRecord] = ()
    content_parents: Mapping[str, str] = field(default_factory=dict)
    # What kind of file it was, for people to read.
    format: str = "table"


@dataclass(frozen=True)
class Statistic:
    """One figure of QTI's usage data. A `value` that is a mapping has a figure for each step or category."""

    item: str
    name: str
    value: float | Mapping[str, float]
    context: str = ""
    cases: int | None = None
    error: float | None = None
    option: str = ""


@dataclass(frozen=True)
class CandidateRecord:
    attributes: Mapping[str, str] = field(default_factory=dict)
    attempt: int | None = None


@dataclass(frozen=True)
class ResponseBatch:
    """Candidate i's responses are entries `starts[i]` to `starts[i + 1]` of the arrays, in the order presented.

    `columns` holds places in `items`, and `answers` places in `values`. A value is a score, a response
    as typed, `OMITTED` or `NOT_REACHED`. `seconds` is NaN where no time was recorded.
    """

    candidates: Sequence[str]
    items: Sequence[str]
    starts: NDArray[np.integer]
    columns: NDArray[np.integer]
    answers: NDArray[np.integer]
    values: Sequence[str | int | None] = range(MAX_SCORE + 1)
    seconds: NDArray[np.floating] | None = None
    # By candidate's code.
    details: Mapping[str, CandidateRecord] = field(default_factory=dict)
    # By item's code, each an `ItemRole`. None if nothing says which items are pretest.
    roles: Mapping[str, str] | None = None
    source: str = ""
    # Each candidate's row in the file.
    rows: Sequence[int] = ()
    problems: Sequence[Problem] = ()

    @classmethod
    def from_scores(
        cls, candidates: Sequence[str], items: Sequence[str], scores: ArrayLike, seconds: ArrayLike | None = None
    ) -> Self:
        """From candidates x items, in which a negative number or NaN is an item that was not presented."""
        matrix = np.asarray(scores).reshape(len(candidates), len(items))
        given = matrix >= 0
        distinct, answers = np.unique(matrix[given], return_inverse=True)
        values = [int(score) if score % 1 == 0 else str(score) for score in distinct.tolist()]
        starts = np.concatenate([[0], given.sum(axis=1).cumsum()])
        times = None if seconds is None else np.asarray(seconds, dtype=float)[given]
        return cls(candidates, items, starts, given.nonzero()[1], answers, values, times)

    def span(self, candidate: int) -> slice:
        return slice(self.starts[candidate], self.starts[candidate + 1])

    def row(self, candidate: int) -> int | None:
        return self.rows[candidate] if self.rows else None
