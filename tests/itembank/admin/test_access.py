"""Every page that any app registers, tried by people who should not reach it."""

import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.urls import get_resolver, reverse

from itembank.admin.extensions import PAGES
from itembank.admin.pages import list_url, page_url
from itembank.admin.records import RecordAdmin
from itembank.models import AuditEvent, Candidate, ConversionTable, ItemStatistics, Revision, Role, Sitting
from itembank.runs.kinds import RUN_KINDS
from tests.itembank.admin.programme import add_programme


def record_models():
    assert get_resolver().url_patterns
    return [model for model, pages in admin.site._registry.items() if isinstance(pages, RecordAdmin)]


def newest(model, bank):
    return model.objects.filter(**{model.bank_path: bank.pk}).order_by("pk").last()


def record_urls(bank):
    return [page_url(row) for model in record_models() if (row := newest(model, bank))]


@pytest.fixture
def urls(programme):
    """The address of each page about the programme. A route begins with the plural of what its `pk` names."""
    run, revision = programme.runs.latest("pk"), newest(Revision, programme)
    rows = {str(model._meta.verbose_name_plural): newest(model, programme) for model in record_models()}
    rows |= {
        "revisions": revision,
        "statistics": ItemStatistics.objects.create(
            run=run, administration=rows["administrations"], revision=revision, responses=2
        ),
        "conversion-tables": ConversionTable.objects.create(form=rows["forms"], number=1, run=run, rows=[]),
    }
    found = record_urls(programme)
    for page in PAGES:
        for kind in (
            [name for name, each in RUN_KINDS.items() if each.start_form_path] if "kind>" in page.route else [""]
        ):
            values = {"code": programme.code, "kind": kind, "suffix": "csv", "file_format": "json"}
            names = re.findall(r"<\w+:(\w+)>", page.route)
            if "pk" in names:
                values["pk"] = rows[page.route.split("/")[0]].pk
            found.append(reverse(f"admin:{page.name}", kwargs={name: values[name] for name in names}))
    return found


def test_a_visitor_is_sent_to_the_login(client, urls):
    for url in [reverse("admin:index"), *map(list_url, record_models()), *urls]:
        for reply in client.get(url), client.post(url):
            assert reply.status_code == 302, url
            assert reply.url.startswith(reverse("admin:login")), url


@pytest.mark.parametrize("outsider", ["writer", "another bank's manager"])
def test_an_outsider_sees_and_changes_nothing(programme, urls, log_in, outsider):
    client = log_in(programme, Role.WRITER) if outsider == "writer" else log_in(add_programme("other"), Role.MANAGER)
    events = programme.audit_events.count()
    for url in [reverse("admin:index"), *urls]:
        replies = client.get(url), client.post(url)
        assert not any("secret" in reply.text.replace(url, "").replace("writer-secret", "") for reply in replies), url
        if re.search(r"\d|secret", url):
            assert {reply.status_code for reply in replies} - {405} == {404}, url
    assert programme.audit_events.count() == events


def test_lists_show_nothing_of_another_bank_whatever_is_asked(programme, log_in):
    client = log_in(add_programme("other"), Role.MANAGER)
    for model in record_models():
        filters = [each for each in admin.site.get_model_admin(model).filters if hasattr(each, "model")]
        foreign = [{each.name: row.pk} for each in filters if (row := newest(each.model, programme))]
        for query in [{}, {"bank": programme.pk}, {"q": "ecre"}, {"q": newest(Sitting, programme).pk}, *foreign]:
            reply = client.get(list_url(model, **query))
            assert reply.status_code == 200
            assert "secret" not in reply.text, (model, query)


def test_an_auditor_sees_every_record(programme, log_in):
    client = log_in(programme, Role.AUDITOR)
    for url in record_urls(programme):
        assert client.get(url).status_code == 200, url


def test_an_auditor_changes_nothing(programme, urls, log_in):
    client = log_in(programme, Role.AUDITOR)
    for url in urls:
        if re.search(r"/(start|import|new|approve|roles|thresholds|rules|save|decide|correct-key|cancel)/", url):
            assert client.post(url).status_code == 403, url


@pytest.mark.parametrize(
    ("role", "model", "status"),
    [
        (Role.TEST_DEVELOPER, Candidate, 403),
        (Role.TEST_DEVELOPER, Sitting, 403),
        (Role.PSYCHOMETRICIAN, Candidate, 200),
        (Role.PSYCHOMETRICIAN, Sitting, 200),
        (Role.PSYCHOMETRICIAN, AuditEvent, 403),
        (Role.MANAGER, AuditEvent, 200),
    ],
)
def test_candidates_and_the_audit_trail_need_their_permissions(programme, log_in, role, model, status):
    client = log_in(programme, role)
    assert client.get(list_url(model)).status_code == status
    assert client.get(page_url(newest(model, programme))).status_code == status
    assert (list_url(model) in client.get(reverse("admin:index")).text) == (status == 200)


def test_a_report_that_names_candidates_is_kept_from_a_test_developer(programme, log_in):
    client, run = log_in(programme, Role.TEST_DEVELOPER), programme.runs.latest("pk")
    assert "need a look" not in client.get(page_url(run)).text
    assert client.get(reverse("admin:download_report", args=[run.pk, "json"])).status_code == 403


def test_only_site_administrators_manage_accounts_and_nobody_the_queue(programme, log_in):
    client = log_in(programme, Role.MANAGER)
    pages = [reverse("admin:auth_user_changelist"), reverse("admin:auth_user_add")]
    pages += [
        reverse(f"admin:auth_user_{name}", args=[User.objects.get().pk]) for name in ("change", "password_change")
    ]
    assert {client.get(url).status_code for url in pages} == {403}
    client.force_login(User.objects.create_superuser("root"))
    assert {client.get(url).status_code for url in pages} == {200}
    assert client.get("/admin/django_q/schedule/").status_code == 404


@pytest.mark.parametrize(("is_active", "status"), [(True, 302), (False, 200)])
def test_an_active_person_logs_in_without_being_staff(db, client, is_active, status):
    User.objects.create_user("ana", password="a long enough phrase", is_active=is_active)
    reply = client.post(reverse("admin:login"), {"username": "ana", "password": "a long enough phrase"})
    assert reply.status_code == status
