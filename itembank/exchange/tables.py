"""The one reader of tables, for CSV and workbooks.

    table = read_table(path_or_upload, required=["item", "rating"])
    ratings = {row.text("item"): row.number("rating") for row in table}
    table.check()

A bad cell is noted and reading goes on, so that `check` can refuse with every problem at once.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice

from itembank.errors import MAX_PROBLEMS_LISTED, Problem, Refusal, name_some
from itembank.exchange.grids import Grid, Source, grids, source_name
from itembank.exchange.numbers import evident_mark, read_number
from itembank.exchange.writing import unguarded

MAX_ROWS = 2_000_000
MAX_COLUMNS = 50_000
_ROWS_SAMPLED = 200
# The headings that R and pandas give to a column of row names.
_ROW_NAMES = ("", "unnamed:_0", "...1")
TOTALS = ("total", "totals", "grand_total")
# How a spreadsheet saves a number of twelve digits or more, keeping only the first six.
_ROUNDED_CODE = re.compile(r"\d[.,]\d{1,5}E\+(1[1-9]|[2-9]\d)")


@lru_cache(maxsize=MAX_COLUMNS)
def column_key(heading: str) -> str:
    """Headings are equal whatever their case, and whether words are parted by spaces, hyphens or underscores."""
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


@dataclass
class Table:
    """Iterating gives each `Row` that is not empty. `headings` are as typed, and empty for a column that has none."""

    name: str
    grid: Grid
    header_row: int
    headings: list[str]
    problems: list[Problem] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return [heading for heading in self.headings if heading]

    @cached_property
    def rows(self) -> list[Row]:
        return [Row(self, line, cells) for line, cells in self.lines()]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, column: str) -> bool:
        return column_key(column) in self.positions

    @cached_property
    def positions(self) -> dict[str, int]:
        """Where each `column_key` stands in a row."""
        return {column_key(heading): position for position, heading in enumerate(self.headings) if heading}

    @property
    def title(self) -> str:
        """Whatever stands above the header."""
        return "\n".join(map((self.grid.separator or " ").join, islice(self.grid.rows(), self.header_row - 1)))

    def lines(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's number and raw cells, none of which is kept: for tables too large to hold as `rows`."""
        width = len(self.headings)
        unnamed = [position for position, heading in enumerate(self.headings) if position and not heading]
        rows = enumerate(self.grid.rows(), 1)
        _, header = next(islice(rows, self.header_row - 1, None))
        for line, cells in rows:
            # Files that were joined end to end repeat their header.
            if not any(map(str.strip, cells)) or (cells == header and width > 1):
                continue
            if line > MAX_ROWS:
                raise Refusal(f"{self.name} is over the limit of {MAX_ROWS:,} rows. Split it into several files.")
            if unnamed or len(cells) > width:
                stray = [cells[position] for position in unnamed if position < len(cells)] + cells[width:]
                if value := next(filter(str.strip, stray), None):
                    self.fault("a cell under no heading; does the row have a separator too many?", line, None, value)
                    continue
            yield line, cells

    def clean(self, cell: str) -> str:
        text = _tidy(cell)
        return unguarded(text) if self.grid.separator else text

    def number(self, text: str, *, whole: bool = False) -> float | None:
        """A cleaned cell's number, or None if it is missing. Raises `Refusal`."""
        return read_number(text, lambda: self.decimal_marks, whole=whole)

    @cached_property
    def decimal_marks(self) -> str:
        sample = islice(self.grid.rows(), self.header_row, self.header_row + _ROWS_SAMPLED)
        evident = "".join({evident_mark(cell.strip()) for cells in sample for cell in cells})
        # A workbook's own numbers always have points. Spreadsheets write semicolons where decimals have commas.
        return {"": evident + ".", ";": evident or ".,"}.get(self.grid.separator, evident or ".")

    def fault(self, reason: str, row: int | None = None, column: str | None = None, value: str | None = None) -> None:
        self.problems.append(Problem(reason, row, column, value))
        if len(self.problems) > MAX_PROBLEMS_LISTED:
            self.check()

    def check(self) -> None:
        """Refuse if any problem has been noted."""
        if self.problems:
            raise Refusal(f"{self.name} has problems.", sorted(self.problems, key=lambda problem: problem.row or 0))

    def keyed(self, column: str, *, only: Container[str] | None = None) -> dict[str, Row]:
        """The rows by their code in `column`, noting any that is empty or repeated. `only` has the codes to keep."""
        rows: dict[str, Row] = {}
        for row in self:
            if only is not None and row[column] not in only:
                continue
            if (code := row.code(column)) and rows.setdefault(code, row) is not row:
                row.fault(column, f"already in row {rows[code].line}")
        return rows


@dataclass(frozen=True, slots=True)
class Row:
    """`row[column]` is a cell's text as typed, or "" if it is empty or there is no such column."""

    table: Table
    # As a spreadsheet counts rows.
    line: int
    cells: list[str]

    def __getitem__(self, column: str) -> str:
        position = self.table.positions.get(column_key(column))
        return "" if position is None or position >= len(self.cells) else self.table.clean(self.cells[position])

    def record(self) -> dict[str, str]:
        """Every cell, by its `column_key`."""
        return {column: self[column] for column in self.table.positions}

    def attributes(self, columns: Iterable[str]) -> dict[str, str]:
        """The cells of these columns that are not empty, by their headings in lower case."""
        return {column.casefold(): text for column in columns if (text := self[column])}

    def fault(self, column: str, reason: str) -> None:
        position = self.table.positions.get(column_key(column))
        self.table.fault(reason, self.line, column if position is None else self.table.headings[position], self[column])

    def text(self, column: str) -> str:
        """Text that must be there."""
        if not (text := self[column]):
            self.fault(column, "needs a value")
        return text

    def code(self, column: str) -> str:
        """The text that names this row, or "" if it is empty, has lost digits or heads a spreadsheet's totals."""
        text = self.text(column)
        if text.casefold().replace(" ", "_") in TOTALS:
            self.fault(column, "this looks like a row of totals; remove it")
        elif _ROUNDED_CODE.fullmatch(text):
            self.fault(column, "a spreadsheet has rounded this code; format the column as text and enter it again")
        else:
            return text
        return ""

    def number(self, column: str, *, whole: bool = False) -> float:
        """A number that must be there. A bad cell is noted, and reads as 0."""
        noted = len(self.table.problems)
        number = self.optional_number(column, whole=whole)
        if number is None and len(self.table.problems) == noted:
            self.fault(column, "needs a number")
        return number or 0.0

    def optional_number(self, column: str, *, whole: bool = False) -> float | None:
        """None for an empty cell or `NA`, and for a bad cell, which is noted."""
        try:
            return self.table.number(self[column], whole=whole)
        except Refusal as refusal:
            reason = refusal.message
        self.fault(column, reason)
        return None

    def optional_integer(self, column: str) -> int | None:
        number = self.optional_number(column, whole=True)
        return None if number is None else int(number)


def read_table(source: Source, required: Sequence[str] = ()) -> Table:
    """Read a path or an open binary file. The header is the first row, on any sheet, that has the `required` columns.

    If only the first of them is missing, and the first column has no heading, that column holds it: R writes
    row names so.
    """
    table = open_table(source, required)
    if not table.rows:
        table.fault("there are no rows under the header", table.header_row)
    table.check()
    return table


def open_table(source: Source, required: Sequence[str] = ()) -> Table:
    """Find the header as `read_table` does, and leave the rows to be read from `Table.lines`."""
    name, wanted = source_name(source), [column_key(column) for column in required]
    best: tuple[tuple[int, bool, int, int], Table] | None = None
    for grid in grids(source):
        for line, cells in _opening(grid):
            headings = _headings(cells)
            named = set(map(column_key, filter(None, headings)))
            # A title may hold a wanted word too, but in a cell on its own.
            rank = len(named.intersection(wanted)), len(named) > 1, -line, len(named)
            if named and (best is None or rank > best[0]):
                best = rank, Table(name, grid, line, headings)
        if best and best[0][0] == len(wanted) and not grid.separator:
            break
    if best is None:
        raise Refusal(f"{name} is empty.")
    table = best[1]
    if wanted and not table.headings[0] and wanted[0] not in map(column_key, table.headings):
        table.headings[0] = required[0]
    _check_header(table, required)
    return table


def _tidy(cell: str) -> str:
    """Systems differ in how they write line ends and accented letters."""
    return unicodedata.normalize("NFC", cell.strip().replace("\r\n", "\n").replace("\r", "\n"))


def _opening(grid: Grid) -> Iterator[tuple[int, list[str]]]:
    # Quotation marks need not pair up under the wrong separator. Under the right one, reading the rows reports them.
    with suppress(Refusal):
        yield from islice(enumerate(grid.rows(), 1), _ROWS_SAMPLED)


def _headings(cells: list[str]) -> list[str]:
    headings = [unguarded(_tidy(cell)) for cell in cells[: MAX_COLUMNS + 1]]
    if headings and column_key(headings[0]) in _ROW_NAMES:
        headings[0] = ""
    return headings


def _check_header(table: Table, required: Sequence[str]) -> None:
    if len(table.headings) > MAX_COLUMNS:
        raise Refusal(f"{table.name} is over the limit of {MAX_COLUMNS:,} columns.")
    if missing := [column for column in required if column not in table]:
        raise Refusal(
            f"{table.name} has no column {name_some([repr(column) for column in missing])}. "
            f"Row {table.header_row} has: {name_some([column[:40] for column in table.columns], 10)}."
        )
    counts = Counter(map(column_key, table.columns))
    for column in table.columns:
        if counts.pop(column_key(column), 0) > 1:
            table.fault("more than one column has this heading", table.header_row, column)
    table.check()
