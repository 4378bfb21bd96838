import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from itembank.actions.banks import create_bank
from itembank.actors import OPERATOR
from itembank.finding.trees import code_rows, read_codes, save_codes
from tests import factories
from tests.files import refused_cells, saved, upload
from tests.itembank.finding.listing import listed

OUTLINE = "code,name,parent\n1.10,Wounds,1\n1.2,Drugs,1\n1,Care,\n2,Law,\n"


def outline(bank):
    return [(code, parent) for _, code, _, parent in code_rows(OPERATOR, bank)]


def test_a_tree_is_imported_in_any_order_and_survives_an_export(bank, command, tmp_path):
    file = saved(tmp_path, OUTLINE)
    assert [command("import_content", bank.code, file)["created"] for _ in range(2)] == [4, 0]
    assert outline(bank) == [("1", ""), ("1.2", "1"), ("1.10", "1"), ("2", "")]
    command("export_content", bank.code, tmp_path / "tree.xlsx")
    copy = create_bank(OPERATOR, "copy")
    command("import_content", copy.code, tmp_path / "tree.xlsx")
    assert code_rows(OPERATOR, copy) == code_rows(OPERATOR, bank)


@pytest.mark.parametrize(
    ("rows", "cell"),
    [("3,9", (3, "parent", "9")), ("4,", (3, "code", "4")), ("1,1.2", (3, "parent", "1.2"))],
    ids=["unknown parent", "repeated code", "loop"],
)
def test_a_bad_row_is_named_and_nothing_is_stored(bank, rows, cell):
    save_codes(OPERATOR, bank, read_codes(upload(OUTLINE)))
    before = outline(bank)
    assert cell in refused_cells(save_codes, OPERATOR, bank, read_codes(upload(f"code,parent\n4,\n{rows}\n")))
    assert outline(bank) == before


def test_the_editor_adds_moves_and_removes_codes_without_losing_items(bank, manager):
    def post(page, subject, **fields):
        return manager.post(reverse(f"admin:{page}", args=[subject]), {"tree": "content", **fields})

    post("import_content", bank.code, file=SimpleUploadedFile("tree.csv", OUTLINE.encode()))
    post("add_code", bank.code, code="1.2.1", name="Insulin", parent="1.2")
    assert "already has" in post("add_code", bank.code, code="2").text
    factories.add_items(bank, ["A", "B"], content=["1.2", "1.2.1"])
    ids = dict(bank.content_codes.values_list("code", "pk"))

    post("edit_code", ids["1.2"], name="Medicines", parent="2")
    assert [listed(manager, content=ids[code]) for code in "12"] == [[], ["A", "B"]]
    (_, rows), *_ = manager.get(reverse("admin:content_tree", args=[bank.code])).context["trees"]
    assert [(code.name, count) for _, code, count in rows][2:] == [("Law", "2"), ("Medicines", "2"), ("Insulin", "1")]

    assert "is in use" in post("remove_code", ids["1.2"]).text
    post("remove_code", ids["1.2"], heir=ids["1.10"])
    assert outline(bank) == [("1", ""), ("1.10", "1"), ("2", ""), ("1.2.1", "2")]
    assert [listed(manager, content=ids[code]) for code in "12"] == [["A"], ["B"]]
