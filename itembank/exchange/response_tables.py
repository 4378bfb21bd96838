"""Tables with a row for each candidate: responses, the times that they took, and the candidates themselves."""

import math
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import compress, count

import numpy as np
from numpy.typing import NDArray

from itembank.errors import Refusal
from itembank.exchange.grids import Source
from itembank.exchange.item_tables import read_roles
from itembank.exchange.records import MAX_RESPONSES, CandidateRecord, ResponseBatch
from itembank.exchange.tables import Row, Table, column_key, open_table, read_table
from itembank.models.sittings import NOT_REACHED, OMITTED

_MARKS = {"-": OMITTED, "\N{EN DASH}": OMITTED, "\N{MINUS SIGN}": OMITTED, "nr": NOT_REACHED}
_MAX_ATTEMPT = 999


def read_response_files(
    responses: Source, *, candidates: Source | None = None, roles: Source | None = None, times: Source | None = None
) -> ResponseBatch:
    batch = _read_responses(responses)
    if not batch.candidates:
        return batch
    return replace(
        batch,
        details=_read_candidates(candidates, batch.candidates) if candidates else {},
        roles=read_roles(roles, required=["item", "status"]) if roles else None,
        seconds=_read_times(times, batch) if times else None,
    )


def _read_responses(source: Source) -> ResponseBatch:
    """A column `candidate` and a column for each item. Only cells that hold something take up memory."""
    table = open_table(source, ["candidate"])
    positions = [position for column, position in table.positions.items() if column != "candidate"]
    others = sorted(set(range(len(table.headings))) - set(positions))
    # Each position's place among the items.
    places = np.searchsorted(positions, range(len(table.headings))).tolist()
    cells = _Answers(table)
    candidates, rows, starts, columns, answers = [], [], [0], array("i"), array("i")
    for code, row in _candidate_rows(table):
        texts = row.cells[: len(places)]
        for position in others:
            texts[position : position + 1] = [""]
        given = list(map(cells.__getitem__, filter(None, texts)))
        seen = list(compress(places, texts))
        if 0 in given:
            seen, given = list(compress(seen, given)), list(filter(None, given))
        columns.fromlist(seen)
        answers.fromlist(given)
        candidates.append(code)
        rows.append(row.line)
        starts.append(len(answers))
        if len(answers) > MAX_RESPONSES:
            raise Refusal(f"{table.name} is over the limit of {MAX_RESPONSES:,} responses. Import it in parts.")
    arrays = np.array(starts), np.frombuffer(columns, np.intc), np.frombuffer(answers, np.intc)
    items = [table.headings[position] for position in positions]
    return ResponseBatch(
        candidates, items, *arrays, list(cells.places), source=table.name, rows=rows, problems=table.problems
    )


class _Answers(dict[str, int]):
    """Reads each distinct cell once, to its value's number in `places`, or to 0 for an item not presented."""

    def __init__(self, table: Table) -> None:
        self.table = table
        # No cell has the value -1, which only keeps place 0 taken.
        self.places: dict[str | int | None, int] = defaultdict(count(1).__next__, {-1: 0})

    def __missing__(self, cell: str) -> int:
        text = self.table.clean(cell)
        value: str | int | None = _MARKS.get(text.casefold(), text)
        with suppress(Refusal):
            number = self.table.number(text, whole=True)
            value = -1 if number is None else int(number) if number >= 0 else text
        self[cell] = self.places[value]
        return self[cell]


def _candidate_rows(table: Table) -> Iterator[tuple[str, Row]]:
    """Each candidate once. A row that was sent twice is passed over."""
    first: dict[str, tuple[int, int]] = {}
    short, keeps_empty_ends = [], False
    width = max(table.positions.values()) + 1
    for line, cells in table.lines():
        row = Row(table, line, cells)
        keeps_empty_ends = keeps_empty_ends or not cells[-1]
        if len(cells) < width:
            short.append(line)
        if code := row.code("candidate"):
            digest = hash("\0".join(cells))
            earlier, earlier_digest = first.setdefault(code, (line, digest))
            if earlier == line:
                yield code, row
            elif earlier_digest != digest:
                row.fault("candidate", f"already in row {earlier}, with other values")
    # Some programs leave out every row's empty end. Otherwise a cell is lost, and those after it have shifted.
    if keeps_empty_ends or len(short) == 1:
        for line in short:
            table.fault("the row has fewer cells than the header; is the file cut short, or a cell left out?", line)


def _read_times(source: Source, batch: ResponseBatch) -> NDArray[np.floating]:
    """Seconds, from a table laid out as the responses are. Times of other people and items are ignored."""
    table = open_table(source, ["candidate"])
    width = len(table.headings)
    positions = np.array([table.positions.get(column_key(item), width) for item in batch.items], dtype=int)
    candidates = {code: number for number, code in enumerate(batch.candidates)}
    seconds = np.full(len(batch.answers), np.nan)
    for code, row in _candidate_rows(table):
        if code in candidates:
            span = batch.span(candidates[code])
            seconds[span] = _row_seconds(row, positions[batch.columns[span]].tolist())
    table.check()
    if np.isnan(seconds).all():
        raise Refusal(f"{table.name} has no time for any of the responses. Check its candidates and items.")
    return seconds


def _row_seconds(row: Row, positions: list[int]) -> list[float]:
    # Most rows hold plain numbers alone, which need none of the care below.
    if row.table.decimal_marks != ",":
        with suppress(ValueError, IndexError):
            seconds = [float(row.cells[position]) for position in positions]
            if math.isfinite(sum(seconds)) and min(seconds) >= 0:
                return seconds
    headings = [*row.table.headings, ""]
    return [_cell_seconds(row, headings[position]) for position in positions]


def _cell_seconds(row: Row, column: str) -> float:
    seconds = row.optional_number(column)
    if seconds is not None and seconds < 0:
        row.fault(column, "a time cannot be negative")
    return math.nan if seconds is None else seconds


def _read_candidates(source: Source, wanted: Collection[str]) -> dict[str, CandidateRecord]:
    """The attributes of the `wanted` candidates, as text. An `attempt` such as `2` or `4+` is read as a number too."""
    table = read_table(source, ["candidate"])
    columns = [column for column in table.columns if column_key(column) != "candidate"]
    rows = table.keyed("candidate", only=set(wanted))
    records = {code: CandidateRecord(row.attributes(columns), _attempt(row)) for code, row in rows.items()}
    table.check()
    if not records:
        raise Refusal(f"{table.name} has none of the candidates who gave the responses.")
    return records


def _attempt(row: Row) -> int | None:
    with suppress(Refusal):
        attempt = row.table.number(row["attempt"].removesuffix("+").strip(), whole=True)
        if attempt and 1 <= attempt <= _MAX_ATTEMPT:
            return int(attempt)
    return None
