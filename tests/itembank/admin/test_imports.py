import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from itembank.exchange.tables import read_table
from itembank.models import AuditEvent, Role, Sitting
from tests.files import upload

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
