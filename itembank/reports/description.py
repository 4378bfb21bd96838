"""What a report says, with nothing about how it is shown. All text is plain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

Tone = Literal["neutral", "good", "caution", "bad"]


@dataclass(frozen=True)
class Link:
    """A value that leads to a page of the site. Files show only its text."""

    text: str
    url: str


@dataclass(frozen=True)
class Text:
    """A paragraph, or a notice when it has a tone."""

    text: str
    tone: Tone = "neutral"


@dataclass(frozen=True)
class Facts:
    """A few labelled values. Fractions show `decimals` places."""

    values: Sequence[tuple[str, Any]]
    decimals: int = 3


@dataclass(frozen=True)
class Column:
    title: str
    decimals: int = 3


@dataclass(frozen=True)
class Table:
    """Cells are text, numbers, booleans or links; None and NaN are empty. `tones` has one entry per row."""

    title: str
    columns: Sequence[str | Column]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    tones: Sequence[Tone] = ()


@dataclass(frozen=True)
class Series:
    """`labels` name the points on hover and `errors` are half-widths. Series of one `colour` number match."""

    name: str
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "dashed", "points", "line-points", "bars"] = "line"
    labels: Sequence[str] = ()
    errors: ArrayLike | None = None
    colour: int | None = None


@dataclass(frozen=True)
class Guide:
    """A reference line across a chart, such as the cut score."""

    axis: Literal["x", "y"]
    value: float
    label: str = ""


@dataclass(frozen=True)
class Chart:
    title: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    guides: Sequence[Guide] = ()
    note: str = ""


@dataclass(frozen=True)
class Heatmap:
    """`values` is rows x columns."""

    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: ArrayLike
    value_title: str = ""
    note: str = ""


Block = Text | Facts | Table | Chart | Heatmap


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    """`summary` is the finding in plain words, and opens the report."""

    title: str
    summary: Text
    sections: Sequence[Section]
