"""From ratings to a score file, through the site."""

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from itembank.actions.banks import create_bank
from itembank.actors import OPERATOR
from itembank.admin.pages import page_url
from itembank.models import Role
from itembank.runs.lifecycle import approve_run, run_now
from tests.analysis.scoring.programme import ITEMS, A, B, add_form, sit
from tests.factories import add_parameters


def test_a_psychometrician_sets_a_standard_equates_and_scores(bank, client, member):
    add_parameters(bank, ITEMS)
    add_form(bank, "A", A.codes)
    form = add_form(bank, "B", B.codes)
    administration = sit(form, "autumn", B, np.linspace(-2, 2, 20))
    client.force_login(member(bank, Role.PSYCHOMETRICIAN).user)

    def post(kind, **fields):
        return client.post(reverse("admin:start_run", args=[bank.code, kind]), fields)

    def start(kind, **fields):
        assert post(kind, **fields).status_code == 302
        return run_now(OPERATOR, bank, kind, bank.runs.latest("pk").settings)

    def standard(text):
        ratings = SimpleUploadedFile("panel.csv", text)
        return {
            "ratings": ratings,
            "form": "A",
            "effective_from": "2020-01-01",
            "levels": "<b>Good</b>=1\n",
            "floor": 0,
        }

    assert "row 2, column page" in post("standard", **standard(b"judge,page\nJ1,x")).text
    approve_run(OPERATOR, start("standard", **standard(b"judge,page\nJ1,8\nJ2,12")))
    approve_run(OPERATOR, start("equating", form="B", base="A", method="true-score", on="2020-01-01"))
    run = start("scoring", administration="autumn")

    for row, words in [
        (bank, "&lt;b&gt;Good"),
        (form, "Conversion tables"),
        (run, "Score file (CSV)"),
        (administration.sittings.first(), "B table 1"),
    ]:
        assert words in client.get(page_url(row)).text
    files = {
        reverse("admin:score_file", args=[administration.pk, "csv"]): b"candidate,attempt,status",
        reverse("admin:table_file", args=[form.conversion_tables.get().pk, "xlsx"]): b"PK",
        reverse("admin:ordered_booklet", args=[form.pk]): b"page,item",
    }
    assert all(client.get(url).getvalue().startswith(opening) for url, opening in files.items())
    client.force_login(member(bank, Role.TEST_DEVELOPER).user)
    assert [client.get(url).status_code for url in files] == [403, 200, 403]
    client.force_login(member(create_bank(OPERATOR, "other"), Role.MANAGER).user)
    assert [client.get(url).status_code for url in files] == [404] * 3
