"""A file as rows of text cells, before anything is known of its columns."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from itembank.errors import Refusal

MAX_FILE_BYTES = 250 * 2**20
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_SHEET_CELLS = 30_000_000

Source = str | Path | IO[bytes]

_SEPARATORS = ",;\t|"
# In order of preference: nearly any bytes are valid in the last.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_END = "\0"


@dataclass(frozen=True)
class Grid:
    """One way to read a file: a sheet of a workbook, or text split at `separator`. Each call of `rows` starts anew."""

    rows: Callable[[], Iterator[list[str]]]
    separator: str = ""


def source_name(source: Source) -> str:
    return Path(source if isinstance(source, str | Path) else getattr(source, "name", "The file")).name


def read_bytes(source: Source) -> bytes:
    with Path(source).open("rb") if isinstance(source, str | Path) else source as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        name = source_name(source)
        raise Refusal(f"{name} is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it into several files.")
    return data


def decode_text(data: bytes) -> str | None:
    """None if the bytes are not text."""
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    reading = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    return None if reading is None or _END in str(reading) else str(reading)


def grids(source: Source) -> Iterator[Grid]:
    """Each way to read the file. Its contents decide what it is, since names and extensions often mislead."""
    name, data = source_name(source), read_bytes(source)
    if data.startswith((_ZIP, _OLD_EXCEL)):
        return _sheets(name, data)
    if (text := decode_text(data)) is None:
        raise Refusal(f"{name} is neither a workbook nor text. Save it as xlsx or as CSV in UTF-8.")
    content = text.encode()
    return (Grid(partial(_text_rows, name, content, separator), separator) for separator in _SEPARATORS)


def _text_rows(name: str, content: bytes, separator: str) -> Iterator[list[str]]:
    # A quotation mark that is never closed swallows the rest of the file, and the end marker with it.
    lines = chain(io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), [_END])
    number = 1
    try:
        for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            if cells and cells[-1].endswith(_END):
                if cells != [_END]:
                    raise Refusal(f"{name}, row {number}: a quotation mark is never closed.")
                return
            yield cells
            number += 1
    except csv.Error:
        raise Refusal(
            f"{name}, row {number}: a quotation mark is never closed, or a cell is over the limit of "
            f"{csv.field_size_limit():,} characters."
        ) from None


def _sheets(name: str, data: bytes) -> Iterator[Grid]:
    try:
        if data.startswith(_ZIP):
            _check_unpacked_size(name, data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for title in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
            if sheet.start is not None:
                yield Grid(partial(_sheet_rows, sheet))
    except CalamineError, zipfile.BadZipFile, zlib.error:
        raise Refusal(f"{name} is damaged, protected by a password, or not a workbook.") from None


def _check_unpacked_size(name: str, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise Refusal(f"{name} unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MB. Save it as CSV.")
        for part in filter(lambda part: part.startswith("xl/worksheets/"), archive.namelist()):
            with archive.open(part) as sheet:
                corner = _LAST_CELL.search(sheet.read(4096))
            if corner and _column_number(corner[1]) * int(corner[2]) > MAX_SHEET_CELLS:
                raise Refusal(f"A sheet of {name} spans over the limit of {MAX_SHEET_CELLS:,} cells. Save it as CSV.")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    return ([_cell_text(value) for value in row] for row in sheet.iter_rows())


def _cell_text(value: object) -> str:
    """A workbook holds 8 as 8.0."""
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value).replace(_END, "")
