from django.urls import reverse

from analysis import irt
from itembank.actions.item_sets import freeze
from itembank.actors import OPERATOR
from itembank.admin.pages import list_url, page_url
from itembank.models import Item, ItemRole, ItemStatistics
from tests import factories
from tests.itembank.finding.listing import listed
from tests.itembank.writing.drafts import draft


def test_each_filter_finds_its_items(bank, team, manager):
    factories.add_parameters(bank, factories.binary_items([-1, 0, 2], a=[0.5, 1, 2]), content=["x", "x", "y"])
    easy, middling, hard = bank.items.order_by("code")
    new = draft(team.writer, bank)
    form, pool = bank.forms.create(code="spring"), bank.exams.create(code="rn").pools.create(code="first")
    freeze(OPERATOR, form, {easy.code: ItemRole.SCORED})
    freeze(OPERATOR, pool, dict.fromkeys([easy.code, middling.code], ItemRole.SCORED))
    hard.enemies.add(new)
    administration = bank.administrations.create(code="spring")
    for item, p, flags, decision in [
        (easy, 0.1, ["hard"], ""),
        (easy, 0.9, [], ""),
        (middling, 0.5, ["misfit"], "approve"),
        (hard, 0.1, ["hard"], ""),
    ]:
        ItemStatistics.objects.create(
            run=bank.runs.create(kind="parameter_import"),
            administration=administration,
            revision=item.live,
            responses=100,
            p=p,
            corrected_point_biserial=p / 2,
            flags=flags,
            decision=decision,
        )
    for query, items in [
        ({"status": "draft"}, [new]),
        ({"content": easy.content_id}, [easy, middling]),
        ({"type": "single-choice"}, [new]),
        ({"author": "writer"}, [new]),
        ({"author": "(nobody)"}, [easy, middling, hard]),
        ({"use": "form"}, [easy]),
        ({"use": "pool"}, [easy, middling]),
        ({"use": "active"}, []),
        ({"use": "none"}, [hard, new]),
        ({"form": form.pk}, [easy]),
        ({"pool": pool.pk, "b_from": 0}, [middling]),
        ({"flag": "flagged"}, [middling, hard]),
        ({"flag": "undecided"}, [hard]),
        ({"flag": "enemies"}, [hard, new]),
        ({"flag": "uncoded"}, [new]),
        ({"calibration": "no"}, [new]),
        ({"b_from": -1, "b_to": 0}, [easy, middling]),
        ({"a_from": 1.5}, [hard]),
        ({"p_to": 0.2}, [hard]),
        ({"r_from": 0.25}, [easy, middling]),
        ({"p_to": "low"}, []),
        ({"q": "digoxin", "status": "draft"}, [new]),
    ]:
        assert listed(manager, **query) == [item.code for item in items], query
    assert all(page_url(holder) in manager.get(page_url(easy)).text for holder in (form, pool))


def test_an_item_with_steps_is_filtered_by_the_difficulty_that_the_list_shows(bank, manager):
    factories.add_parameters(bank, irt.Items([irt.Item("P", "pcm", {"a": 1, "b1": 0, "b2": 2})]))
    assert [listed(manager, b_from=low, b_to=low + 0.2) for low in (-0.1, 0.9)] == [[], ["P"]]


def test_a_saved_search_is_its_owners_and_keeps_the_filters_but_not_the_page(team, manager):
    for status in ("approved", "draft"):
        manager.post(reverse("admin:save_search", query={"status": status, "q": "a&b", "page": 2}), {"name": "To do"})
    search = team.manager.user.saved_searches.get()
    assert search.query == "q=a%26b&status=draft"
    assert "Forget this search" in manager.get(f"{list_url(Item)}?status=draft&q=a%26b&type=").text
    forget = reverse("admin:forget_search", args=[search.pk])
    manager.force_login(team.writer.user)
    assert "To do" not in manager.get(list_url(Item)).text
    assert manager.post(forget).status_code == 404
    manager.force_login(team.manager.user)
    manager.post(forget)
    assert not team.manager.user.saved_searches.exists()
