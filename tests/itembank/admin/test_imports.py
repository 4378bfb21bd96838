import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from itembank.exchange.tables import read_table
from itembank.models import AuditEvent, Role, Sitting
from tests.files import saved, upload

IMPORTS = ["import_items", "import_form", "import_responses", "import_parameters"]


def post(client, bank, name, text, **fields):
    file = SimpleUploadedFile("table.csv", text.encode())
    return client.post(reverse(f"admin:{name}", args=[bank.code]), {"file": file, **fields}, follow=True)


def test_a_programme_moves_in_and_out_through_the_pages(client, bank, member):
    client.force_login(member(bank, Role.PSYCHOMETRICIAN).user)
    assert "2 new" in post(client, bank, "import_items", "item,key\nq1,A\nq2,B\n").text
    assert "Parameters for 1 item" in post(client, bank, "import_parameters", "item,model,b\nq1,rasch,0.5\n").text
    post(client, bank, "import_form", "item\nq2\nq1\n", code="F")
    responses = "candidate,q1,q2\na,A,C\n"
    post(client, bank, "import_responses", responses, administration="spring", form=bank.forms.get().pk)
    assert Sitting.objects.get().answers == ["C", "A"]
    file = client.get(reverse("admin:export_items", args=[bank.code])).getvalue()
    assert [row["key"] for row in read_table(upload(file), ["item"])] == ["A", "B"]
    assert client.get(reverse("admin:export_parameters", args=[bank.code])).getvalue().startswith(b"item,model")
    assert AuditEvent.objects.filter(action__startswith="export").count() == 2


def test_a_refusal_lists_its_cells_as_text(client, bank, member):
    client.force_login(member(bank, Role.MANAGER).user)
    responses = "candidate,q1\na,<b>x</b>\n"
    page = post(client, bank, "import_responses", responses, administration="spring", create_items="on")
    assert "&lt;b&gt;x" in page.text
    assert not bank.items.exists()


@pytest.mark.parametrize("name", IMPORTS)
def test_an_auditor_may_not_import(client, bank, member, name):
    client.force_login(member(bank, Role.AUDITOR).user)
    assert post(client, bank, name, "item\nq1\n").status_code == 403


def test_choosing_a_file_again_after_a_refusal_keeps_what_was_typed(page, bank, tmp_path):
    file = saved(tmp_path, "candidate,q1\na,1\n")
    page.goto(reverse("admin:import_responses", args=[bank.code]))
    page.get_by_label("Administration").fill("spring")
    for create_items, outcome in ((False, "not an item in the bank"), (True, "spring: 1 sitting")):
        page.get_by_label("File", exact=True).set_input_files(file)
        page.get_by_label("Create unknown items").set_checked(create_items)
        page.get_by_role("button", name="Import").click()
        page.get_by_text(outcome).wait_for(timeout=5000)
    assert Sitting.objects.get().administration.code == "spring"
