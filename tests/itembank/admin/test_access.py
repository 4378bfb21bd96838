"""Every page that any app registers, tried by every role, by another bank's manager and by a visitor."""

import re
from copy import deepcopy

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse

from itembank.actions.banks import create_bank
from itembank.actors import OPERATOR
from itembank.admin.pages import list_url, page_url
from itembank.models import Role, Sitting
from tests.itembank.admin import table
from tests.itembank.admin.programme import add_programme
from tests.itembank.admin.table import AUDITOR, MANAGER, MARKUP, REVIEWER, WRITER, newest, record_models

OUTSIDER, VISITOR = "another bank's manager", "visitor"
REFUSED = {403, 404}
# What a writer or reviewer must not learn: the names of the sample's items, tests and candidates.
BEYOND_THEIR_ITEMS = re.compile(r"secret(-item|-form|-pool|-spring| stem)")


@pytest.fixture
def bare_frame(settings):
    """The menu around a page takes longer to draw than most pages, and is the same on all of them."""
    blocks = "".join(f"{{% block {name} %}}{{% endblock %}}" for name in ("title", "extrahead", "header", "content"))
    engine = deepcopy(settings.TEMPLATES[0]) | {"APP_DIRS": False}
    loaders = [f"django.template.loaders.{name}.Loader" for name in ("locmem", "filesystem", "app_directories")]
    loaders[0] = (loaders[0], {"admin/base_site.html": blocks})
    engine["OPTIONS"]["loaders"] = [("django.template.loaders.cached.Loader", loaders)]
    settings.TEMPLATES = [engine]


def try_page(client, url, posted=None):
    """The status, text and type of the reply, and whether anything was written. All changes are undone."""
    writes = []

    def watch(execute, sql, *rest):
        writes.append(re.match(r'(INSERT INTO|UPDATE|DELETE FROM) "itembank_', sql))
        return execute(sql, *rest)

    with transaction.atomic(), connection.execute_wrapper(watch):
        reply = client.get(url) if posted is None else client.post(url, posted)
        text = reply.getvalue().decode(errors="replace")
        transaction.set_rollback(True)
    return reply.status_code, text, reply.get("Content-Type", ""), any(writes)


def faults_of(client, who, url, names_a_row, roles):
    """An undeclared page is the managers', and may be open to any role but writers and reviewers."""
    status, text, kind, wrote = opened = try_page(client, url)
    allowed = who in roles if roles is not None else {MANAGER: True, WRITER: False, REVIEWER: False}.get(who)
    tries = [opened]
    if status == 405 or not allowed or who == MANAGER:
        fields = re.findall(r'<(?:input|textarea|select)[^>]* name="([^"]+)"', text) if "html" in kind else []
        tries.append(try_page(client, url, dict.fromkeys(fields, MARKUP)))
    statuses = {status for status, *_ in tries} - {405}
    if who == VISITOR:
        if statuses != {302} or not client.get(url).url.startswith(reverse("admin:login")):
            yield "is not sent to the login"
        return
    if who == OUTSIDER:
        allowed = False if names_a_row else None
    if max(statuses) >= 500:
        yield "gets a server error"
    elif allowed and (tries[-1] if status == 405 else opened)[0] in REFUSED:
        yield f"is refused with {statuses}"
    elif allowed is False and (not statuses & REFUSED or min(statuses) < 400 or any(each[-1] for each in tries)):
        yield f"is not refused: {statuses}"
    if who == AUDITOR and roles is None and tries[-1][-1] and not wrote:
        yield "changes something"
    for _, text, kind, _ in tries:
        text = text.replace(url, "")
        if (who == OUTSIDER and "secret" in text) or (who in (WRITER, REVIEWER) and BEYOND_THEIR_ITEMS.search(text)):
            yield "sees what is not theirs"
        if "html" in kind and "<marquee" in text:
            yield "gets typed text as markup"


def test_every_page_with_every_role(db, member, bare_frame):
    bank = add_programme("secret", suffix=MARKUP)
    people = {role: member(bank, role).user for role in Role}
    people[OUTSIDER] = member(create_bank(OPERATOR, "other"), MANAGER).user
    User.objects.update(first_name=MARKUP, is_staff=False)
    for area in table.areas():
        getattr(area, "add_rows", lambda bank: None)(bank)
    pages = list(table.pages(bank))
    faults = {f"{name}: needs a sample in tests/itembank/admin/expected/" for name, url, *_ in pages if not url}
    for who in [*people, VISITOR]:
        client = Client(raise_request_exception=False)
        if who != VISITOR:
            client.force_login(people[who])
        for name, url, *expected in pages:
            faults |= {f"{name}: {who} {fault}" for fault in faults_of(client, who, url, *expected)} if url else set()
    assert not faults, "\n".join(sorted(faults))


def test_lists_show_nothing_of_another_bank_whatever_is_asked(programme, log_in):
    client = log_in(add_programme("other"), Role.MANAGER)
    for model in record_models():
        filters = [each for each in admin.site.get_model_admin(model).filters if hasattr(each, "model")]
        foreign = [{each.name: row.pk} for each in filters if (row := newest(each.model, programme))]
        for query in [{}, {"bank": programme.pk}, {"q": "ecre"}, {"q": newest(Sitting, programme).pk}, *foreign]:
            reply = client.get(list_url(model, **query))
            assert reply.status_code == 200
            assert "secret" not in reply.text, (model, query)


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
