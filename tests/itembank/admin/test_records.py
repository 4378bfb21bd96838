import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from itembank.actions.scoring_rules import correct_key
from itembank.actors import OPERATOR
from itembank.admin.pages import list_url, page_url
from itembank.models import Bank, Item, Remedy, Role, Sitting
from tests import factories
from tests.itembank.admin.programme import add_programme
from tests.itembank.admin.table import record_models


def listed(reply):
    return re.findall(r"<tr>(?:<td class=.ib-pick.>.*?</td>)?<td><a [^>]*>([^<]*)", reply.text)


def test_a_list_takes_the_same_queries_however_long_and_reads_nothing_large(programme, admin_client):
    def queries(model):
        with CaptureQueriesContext(connection) as made:
            assert admin_client.get(list_url(model)).status_code == 200
        assert not re.search(r'"(result|answers)"', " ".join(query["sql"] for query in made))
        return len(made)

    few = {model: queries(model) for model in record_models()}
    add_programme("second", size=6)
    assert {model: queries(model) for model in few} == few


def test_every_list_sorts_by_each_column_and_survives_a_mistyped_address(programme, admin_client):
    for model in record_models():
        pages = admin.site.get_model_admin(model)
        sorts = [{"sort": f"-{column.sort}"} for column in pages.columns if column.sort]
        nonsense = [
            {name: value} for name in ["bank", *(each.name for each in pages.filters)] for value in ("x", 9**30)
        ]
        for query in [*sorts, *nonsense, {"sort": "bank__secret", "page": "x", "q": "%\0"}]:
            assert admin_client.get(list_url(model, **query)).status_code == 200, (model, query)
        for pk in "x", 9**30:
            assert admin_client.get(f"{list_url(model)}{pk}/change/").status_code == 404


def test_items_are_paged_sorted_searched_and_filtered_by_a_branch_of_content(bank, admin_client):
    parent = bank.content_codes.create(code="care")
    bank.content_codes.create(code="care.pain", parent=parent)
    factories.add_items(bank, [f"I{number:02}" for number in range(60)], content=["care.pain"] * 2 + ["safety"] * 58)
    factories.add_items(bank, ["K"], stem="About potassium")

    def items(**query):
        return listed(admin_client.get(list_url(Item, **query)))

    assert items(page=2) == [*(f"I{number}" for number in range(50, 60)), "K"]
    assert items(sort="-code")[:2] == ["K", "I59"]
    assert items(q="POTASSIUM") == ["K"]
    assert items(content=parent.pk) == ["I00", "I01"]


def test_a_sitting_is_found_by_its_candidate_or_id_and_shows_its_answers(programme, admin_client):
    sitting = Sitting.objects.first()
    for words in sitting.candidate.code, sitting.pk:
        assert listed(admin_client.get(list_url(Sitting, q=words))) == [str(sitting)[:8]]
    assert "Omitted" in admin_client.get(page_url(sitting)).text
    assert programme.audit_events.latest("pk").action == "view sitting"


def test_an_items_text_is_audited_and_shows_the_key_in_force(programme, log_in):
    client, item = log_in(programme, Role.TEST_DEVELOPER), programme.items.first()
    assert "secret stem" not in client.get(list_url(Item)).text
    correct_key(OPERATOR, item.live, Remedy.REKEY, keys=["B"], reason="Miskeyed")
    text = client.get(page_url(item)).text
    for shown in "&lt;b&gt;Right", "Corrections to the key", "as written was A", "secret-form", "secret-pool":
        assert shown in text
    event = programme.audit_events.latest("pk")
    assert (event.actor, event.action, event.subject) == ("test_developer-secret", "view item", item.code)
    assert client.get(f"{page_url(item)}?revision=2").status_code == 404


def test_a_bank_is_created_once(admin_client):
    url = reverse("admin:create_bank")
    assert admin_client.post(url, {"code": "law"}).url == page_url(Bank.objects.get(code="law"))
    assert "There is already a bank" in admin_client.post(url, {"code": "law"}).text


def test_a_manager_sets_roles_and_thresholds(bank, log_in):
    client, person = log_in(bank, Role.MANAGER), User.objects.create_user("ana")
    client.post(reverse("admin:set_roles", args=[bank.code]), {"user": "ana", "roles": ["auditor", "writer"]})
    assert set(person.memberships.values_list("role", flat=True)) == {"auditor", "writer"}

    url, thresholds = reverse("admin:set_thresholds", args=[bank.code]), bank.thresholds.model_dump()
    assert "are not valid" in client.post(url, thresholds | {"min_p": 7}).text
    client.post(url, thresholds | {"min_p": 0.3})
    assert Bank.objects.get().changed_thresholds == {"min_p": 0.3}


@pytest.mark.parametrize(
    ("typed", "fault"), [({"attributes": "country"}, "attribute = value"), ({"until": "2025-01-01"}, "after the last")]
)
def test_a_filter_is_saved_only_when_it_makes_sense(bank, log_in, typed, fault):
    client, url = log_in(bank, Role.PSYCHOMETRICIAN), reverse("admin:save_filter")
    fields = {"bank": bank.pk, "code": "home", "since": "2026-01-02", "attributes": "country = UK\ncountry=IE"}
    assert fault in client.post(url, fields | typed).text
    assert not bank.sitting_filters.exists()
    client.post(url, fields)
    assert bank.sitting_filters.get().conditions == {"since": "2026-01-02", "attributes": {"country": ["UK", "IE"]}}
