import json
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.urls import reverse
from django.utils import timezone

from itembank.actors import OPERATOR
from itembank.admin.pages import list_url, page_url
from itembank.models import Role, Run, RunStatus
from itembank.runs.lifecycle import approve_run, queue_run
from itembank.runs.worker import work
from tests.itembank.admin.programme import add_programme

SETTINGS = {"administration": "secret-spring"}


def test_a_run_is_started_followed_approved_and_saved_in_the_browser(page):
    bank = add_programme("law")
    page.goto("/admin/")
    page.get_by_role("link", name="Example").click()
    page.get_by_label("Administration").select_option("law-spring")
    page.get_by_role("button", name="Start").click()
    page.get_by_text("Waiting for a worker").wait_for()

    run = bank.runs.get(status=RunStatus.QUEUED)
    Run.objects.filter(pk=run.pk).update(status=RunStatus.RUNNING, progress=0.4, message="Counting")
    page.get_by_text("Counting").wait_for()
    assert page.get_by_role("progressbar").evaluate("bar => bar.value") == 0.4
    Run.objects.filter(pk=run.pk).update(status=RunStatus.QUEUED)
    work(run.pk)
    page.wait_for_selector(".js-plotly-plot")
    assert page.get_by_text("Few candidates.").is_visible()
    assert page.locator("script:not([src], [type='application/json'])").count() == 0

    page.get_by_role("link", name="Approve").click()
    page.get_by_label("Reason").fill("Checked")
    page.get_by_role("button", name="Approve").click()
    page.get_by_text("is now in force").wait_for()
    assert bank.audit_events.get(action="approve example").after == {"reason": "Checked"}
    with page.expect_download() as saved:
        page.get_by_role("link", name="Workbook").click()
    assert saved.value.suggested_filename == f"law-example-{run.pk}.xlsx"


def test_a_refused_start_lists_its_problems_and_keeps_what_was_typed(programme, log_in):
    client, before = log_in(programme, Role.PSYCHOMETRICIAN), Run.objects.count()
    text = client.post(reverse("admin:start_run", args=["secret", "example"]), SETTINGS | {"size": -5}).text
    assert "row 3, value &#x27;&lt;b&gt;&#x27;: below zero" in text
    assert 'value="-5"' in text
    assert Run.objects.count() == before


def test_a_run_that_no_worker_takes_says_so_and_can_be_cancelled(programme, admin_client):
    def unattended():
        return admin_client.get(reverse("admin:run_progress", args=[run.pk])).json()["unattended"]

    run, other = (queue_run(OPERATOR, programme, "example", SETTINGS) for _ in range(2))
    assert not unattended()
    Run.objects.filter(pk=run.pk).update(created_at=timezone.now() - timedelta(minutes=1))
    assert unattended()
    Run.objects.filter(pk=other.pk).update(status=RunStatus.RUNNING)
    assert not unattended()

    url = reverse("admin:cancel_run", args=[run.pk])
    assert "was cancelled" in admin_client.post(url, follow=True).text
    assert "already ended" in admin_client.post(url).text


def test_a_failed_run_gives_its_cause_and_has_no_report(programme, admin_client):
    run = queue_run(OPERATOR, programme, "example", SETTINGS | {"size": 0})
    work(run.pk)
    text = admin_client.get(page_url(run)).text
    assert "There is nothing to count." in text
    assert "example/?administration=secret-spring" in text
    assert admin_client.get(reverse("admin:download_report", args=[run.pk, "html"])).status_code == 400


def test_a_run_awaits_approval_until_it_or_its_replacement_is_approved(programme, admin_client):
    def awaits():
        return page_url(run) in admin_client.get(list_url(Run, state="awaiting")).text

    run = programme.runs.get(kind="example")
    assert awaits()
    approve_run(OPERATOR, programme.runs.create(kind="example", status=RunStatus.DONE, parent=run))
    assert not awaits()


def test_the_command_saves_a_report_with_its_warnings_and_provenance(programme, command, tmp_path):
    run = programme.runs.get(kind="example")
    command("export_report", run.pk, tmp_path / "report.JSON")
    first, _, last = json.loads((tmp_path / "report.JSON").read_bytes())["sections"]
    assert first["blocks"][0]["text"] == "Few candidates."
    assert ["Input hash (SHA-256)", "feedface"] in last["blocks"][0]["values"]

    for name, cause in [("report.pdf", "not as '.pdf'"), ("missing/report.html", "cannot be written")]:
        with pytest.raises(CommandError, match=cause):
            command("export_report", run.pk, tmp_path / name)
    assert programme.audit_events.get(action="export report").after == {"format": "json"}
    assert len(list(tmp_path.iterdir())) == 1
