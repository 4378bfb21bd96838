import io
import zipfile

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from itembank.errors import Refusal
from itembank.exchange import grids, tables
from itembank.exchange.tables import read_table
from itembank.exchange.writing import csv_text, table_bytes, workbook_bytes
from tests.files import refused_cells, upload

CLEAN = "item,b\n007,1.5\n1e5,-0.25\nNA,2\nCafé,1.234\n"
VALUES = {"007": 1.5, "1e5": -0.25, "NA": 2, "Café": 1.234}


def read_values(file):
    table = read_table(file, ["item", "b"])
    values = {code: row.number("b") for code, row in table.keyed("item").items()}
    table.check()
    return values


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").strip(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Item\nSpring 2026, final\n\n" + CLEAN.replace("\n", "\n,\n"),
        CLEAN.replace("item,b", "ITEM,B").replace(",", " ,\N{NO-BREAK SPACE}"),
        CLEAN.replace("\n", ",,\n").replace("-", "\N{MINUS SIGN}"),
        '"","item","b"\n"1","007",1.5\n"2","1e5",-0.25\n"3","NA",2.0\n"4","Café",1.234\n',
        CLEAN.removeprefix("item"),
        CLEAN.replace("é", "e\N{COMBINING ACUTE ACCENT}"),
        CLEAN.replace("NA,", "item,b\nNA,"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them_give_the_clean_result(text, encoding):
    assert read_values(upload(text, encoding)) == VALUES


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_encodings_without_a_byte_order_mark(encoding):
    assert read_values(upload(CLEAN, encoding)) == VALUES


def test_a_workbook_is_searched_for_the_table_and_keeps_its_row_numbers():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        workbook.add_worksheet().write_row(0, 0, ["Notes", "on the next sheet"])
        sheet = workbook.add_worksheet()
        for row, cells in ((3, ["Item", "b"]), (4, [8, 1.234]), (6, ["007", "0,5"])):
            sheet.write_row(row, 2, cells)
    table = read_table(upload(file.getvalue()), ["item"])
    assert [(row.line, row["item"], row.number("b")) for row in table] == [(5, "8", 1.234), (7, "007", 0.5)]


def test_every_bad_cell_is_listed_by_its_place_in_the_file():
    text = "Title\n\nitem,B\nq1,x\n\nq2,\nq1,1\n,2\nq3,inf\n"
    assert refused_cells(read_values, upload(text)) == [
        (4, "B", "x"),
        (6, "B", ""),
        (7, "item", "q1"),
        (8, "item", ""),
        (9, "B", "inf"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('item,b\nq1,0.5\nq2,"1,234"\n', "decimals or thousands"),
        ("item;b\nq1;0,5\nq2;1.234\n", "decimals or thousands"),
        ("item,b\nq1,0,5\n", "separator too many"),
        ('item,b\n"q1,1\nq2,2\n', "row 2: a quotation mark is never closed"),
        ("item,b,B\nq1,1,2\n", "more than one column"),
        ("code,b\nq1,1\n", "no column 'item'"),
        ("item,b\n", "no rows"),
        ("item,b\nq1,1\nTotal,1\n", "row of totals"),
        ("", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "neither a workbook nor text"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_values(upload(text))


@pytest.mark.parametrize("text", ['n,b\n"1,500",0.5\n', "n;b\n1.500;0,5\n", "n;b\n1 500;0,5\n", "n,b\n1500.0,1\n"])
def test_whole_numbers_may_be_grouped(text):
    assert read_table(upload(text)).rows[0].optional_integer("n") == 1500


@pytest.mark.parametrize(
    ("module", "limit"), [(grids, "MAX_FILE_BYTES"), (tables, "MAX_ROWS"), (tables, "MAX_COLUMNS")]
)
def test_files_past_a_limit_are_refused(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(Refusal, match="over the limit"):
        read_values(upload(CLEAN))


def test_a_sheet_with_one_far_cell_is_refused_before_it_fills_the_memory():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write(0, 0, "item")
        sheet.write(1_000_000, 16_000, "x")
    with pytest.raises(Refusal, match="over the limit"):
        read_table(upload(file.getvalue()))


def test_text_never_becomes_a_formula():
    rows = [["=1+1"], ["+A1"], ["-A1"], ["@SUM(A1)"], ["{=1}"], [-1.5]]
    assert csv_text(["=x"], rows).split() == ["'=x", "'=1+1", "'+A1", "'-A1", "'@SUM(A1)", "{=1}", "-1.5"]
    with zipfile.ZipFile(io.BytesIO(workbook_bytes([("a/b", ["x"], rows), ("A:B", ["x"], rows)]))) as archive:
        assert b"<f" not in archive.read("xl/worksheets/sheet2.xml")


TEXT = st.text(st.sampled_from("'=+-@\",;|\t\n07eNA é€中") | st.characters(categories=["L", "N", "P", "S"])).map(
    str.strip
)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(TEXT, st.floats(-1e6, 1e6)), min_size=1, max_size=5), st.sampled_from(["a.csv", "a.xlsx"]))
def test_what_is_written_reads_back(rows, name):
    table = read_table(upload(table_bytes(name, ["text", "number"], rows)), ["text"])
    assert [row["text"] for row in table] == [text for text, _ in rows]
    assert [row.number("number") for row in table] == pytest.approx([number for _, number in rows], rel=1e-15)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.binary(max_size=40) | TEXT.map(str.encode))
def test_any_bytes_are_read_or_refused(tail):
    try:
        assert read_values(upload(b"item,b\nq,1\n" + tail))["q"] == 1
    except Refusal as refusal:
        assert refusal.message  # noqa: PT017
