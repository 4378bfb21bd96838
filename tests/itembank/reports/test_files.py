import io
import json
import zipfile

import pytest
from python_calamine import CalamineWorkbook

from itembank.reports.description import Report, Section, Table, Text
from itembank.reports.files import report_html, report_json
from itembank.reports.html import render_content
from itembank.reports.workbook import report_workbook
from tests.itembank.reports.example import FORMULA, MARKUP, example_report


def test_values_are_formatted_and_text_stays_text():
    html = render_content(example_report().sections)
    assert "<b>" not in html
    assert html.count("</script>") == 2
    for shown in [
        "<dd>0.000</dd>",
        "<dd>2026-05-04</dd>",
        "<dd>Yes</dd>",
        '<td class="n">4,900',
        '<td class="n">-0.25',
    ]:
        assert shown in html


def test_a_report_without_charts_leaves_the_chart_library_out():
    report = Report("Empty", Text("Nothing."), [Section("Rows", [Table("None", ["Item"], [])])])
    assert len(report_html(report)) < 50_000


def test_the_workbook_keeps_codes_and_precision_and_has_no_formula():
    content = report_workbook(example_report())
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    assert book.sheet_names == ["Summary", "Bars", "Design", "Items"]
    items = book.get_sheet_by_name("Items", load_merged_cells=False).to_python()
    assert items[2] == ["I1", 100, -0.125, FORMULA]
    assert items[-1] == ["007", 5, "", MARKUP]
    assert book.get_sheet_by_name("Bars", load_merged_cells=False).to_python()[-1] == ["Second", "1e5", 1, 0.2, ""]
    archive = zipfile.ZipFile(io.BytesIO(content))
    assert not any(b"<f>" in archive.read(name) for name in archive.namelist())


def test_the_json_is_strict_and_names_each_kind_of_block():
    document = json.loads(report_json(example_report()), parse_constant=pytest.fail)
    blocks = document["sections"][0]["blocks"]
    assert [block["type"] for block in blocks] == ["text", "facts", "chart", "heatmap", "table"]
    assert blocks[-1]["rows"][1] == ["I1", 100, -0.125, FORMULA]
    assert blocks[2]["series"][0]["y"] == [1, None, 3]


@pytest.fixture
def saved(page, tmp_path):
    path = tmp_path / "report.html"
    path.write_bytes(report_html(example_report()))
    page.context.set_offline(True)
    page.goto(path.as_uri())
    return page


def test_the_saved_file_draws_its_charts_offline_with_labels_as_typed(saved):
    saved.wait_for_selector(".heatmaplayer image")
    bars, heatmap = saved.locator(".ib-chart").all()
    assert bars.locator(".xtick").all_text_contents() == ["007", "1e5", MARKUP]
    for label in [".xtitle", ".legendtext", ".shape-label-text"]:
        assert bars.locator(label).first.text_content() == MARKUP
    labels = heatmap.locator(".yaxislayer-above .ytick").all_text_contents()
    assert [label.rstrip("\u200b") for label in labels if label] == [MARKUP, MARKUP]
    assert saved.locator("main a, main b").count() == 0


def test_a_long_table_pages_sorts_searches_and_prints_whole(saved):
    def items():
        return saved.locator("tbody tr:visible td:first-child").all_text_contents()

    def sort_down(title):
        for _ in range(2):
            saved.locator(f"th button:text-is('{title}')").click()

    assert items() == [f"I{number}" for number in range(20)]
    saved.get_by_role("button", name="Next").click()
    assert items()[0] == "I20"
    sort_down("Count")
    assert items()[:2] == ["I49", "I48"]
    sort_down("b")
    assert items()[:2] == ["I0", "I1"]
    saved.get_by_role("searchbox").fill("i4")
    assert items() == ["I4", *(f"I{number}" for number in range(40, 50))]
    saved.evaluate("dispatchEvent(new Event('beforeprint'))")
    saved.emulate_media(media="print")
    assert items() == [*(f"I{number}" for number in range(50)), "007"]
