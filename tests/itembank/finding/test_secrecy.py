"""Writers and reviewers reach only their own items by any path, and each sight of an item is on record."""

import re

import pytest
from django.urls import reverse

from itembank.actions.banks import create_bank, set_roles
from itembank.actors import OPERATOR
from itembank.admin.pages import list_url, page_url
from itembank.finding.sightings import sightings
from itembank.models import AuditEvent, Item, Role
from itembank.review.deciding import accept
from itembank.review.submitting import submit
from itembank.writing.actions import upload_image
from tests.itembank.finding.listing import listed
from tests.itembank.review.samples import due
from tests.itembank.writing.drafts import STEM, draft


def illustrated(actor, bank, width):
    """An item, and the address of its image."""
    image = upload_image(actor, bank, f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}"/>'.encode())
    item = draft(actor, bank, stem=f"{STEM} ![A trace]({image.reference})")
    return item, reverse("admin:item_image", args=[item.pk, image.name])


def found(client, page, subject, **query):
    reply = client.get(reverse(f"admin:{page}", args=[subject], query=query))
    return {each["code"] for each in reply.json()["found"]}


def opens(client, item, image):
    urls = [page_url(item), reverse("admin:item_review", args=[item.pk]), image]
    (status,) = {client.get(url).status_code for url in urls}
    return status == 200


@pytest.mark.parametrize("role_elsewhere", [None, Role.MANAGER])
def test_a_writer_finds_only_their_own_items(bank, team, client, role_elsewhere):
    if role_elsewhere:
        set_roles(OPERATOR, create_bank(OPERATOR, "other"), team.writer.user, {role_elsewhere})
    (own, own_image), twin = illustrated(team.writer, bank, 1), draft(team.writer, bank)
    theirs, their_image = illustrated(team.colleague, bank, 2)
    client.force_login(team.writer.user)
    for query in ({}, {"q": "digoxin"}, {"q": "-zebra"}, {"bank": bank.pk}, {"author": "colleague"}):
        assert listed(client, **query) == [own.code, twin.code], query
    assert listed(client, q=theirs.code) == []
    assert found(client, "find_items", bank.code, q="digoxin") == {own.code, twin.code}
    assert found(client, "similar_items", own.pk) == {twin.code}
    assert (opens(client, own, own_image), opens(client, theirs, their_image)) == (True, False)
    assert client.get(their_image.replace(f"/{theirs.pk}/", f"/{own.pk}/")).status_code == 404
    assert client.get(reverse("admin:export_items", args=[bank.code])).status_code == 404


def test_a_reviewer_has_an_item_only_until_its_review_is_settled(bank, team, client):
    (item, image), other = illustrated(team.writer, bank, 1), illustrated(team.writer, bank, 2)
    client.force_login(team.reviewer.user)
    assert (listed(client, q="digoxin"), opens(client, item, image)) == ([], False)
    submit(team.writer, [item])
    assert (listed(client, q="digoxin"), opens(client, item, image)) == ([item.code], True)
    assert not opens(client, *other)
    for page, arguments in {"find_items": [bank.code], "similar_items": [item.pk]}.items():
        assert client.get(reverse(f"admin:{page}", args=arguments)).status_code in (403, 404)
    assert client.get(reverse("admin:export_items", args=[bank.code])).status_code == 404
    accept(team.reviewer, due(item))
    assert (listed(client, q="digoxin"), opens(client, item, image)) == ([], False)


def test_who_has_seen_an_item_counts_every_way_of_seeing_it(bank, team, client):
    def visit(name, url):
        client.force_login(team.add(name, Role.TEST_DEVELOPER).user)
        assert client.get(url).status_code == 200

    export = reverse("admin:export_items", args=[bank.code])
    visit("too-early", export)
    item, twin = draft(team.writer, bank), draft(team.colleague, bank)
    visit("codes-only", list_url(Item))
    ways = {
        "reader": page_url(item),
        "editor": reverse("admin:edit_item", args=[item.pk]),
        "commenter": reverse("admin:item_review", args=[item.pk]),
        "searcher": list_url(Item, q="digoxin"),
        "completer": reverse("admin:find_items", args=[bank.code], query={"q": "digoxin"}),
        "hinted": reverse("admin:similar_items", args=[twin.pk]),
        "exporter": export,
    }
    for name, url in ways.items():
        visit(name, url)
    assert {who for who, *_ in sightings(item)} == {"writer", *ways}

    client.force_login(team.manager.user)
    page = client.get(reverse("admin:item_sightings", args=[item.pk])).text
    assert re.search(r"Seen by (.*?)\.", page)[1].split(", ") == sorted(["writer", *ways])
    events = client.get(list_url(AuditEvent, q="searcher", subject=f"item {item.pk}")).context["rows"]
    assert [(event.actor, event.subject) for event, _ in events] == [("searcher", item.code)]
