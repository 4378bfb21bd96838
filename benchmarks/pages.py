"""Times search, lists and the editor on a bank of 100,000 items. Run `python -m benchmarks.pages [--home FOLDER]`.

DATABASE_URL may name an empty database. With --home, the bank is kept for the next run.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from statistics import median
from typing import Any

import django
from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

REPEATS, TARGET_MS = 5, 300
Requests = Iterator[tuple[str, Callable[[], Any]]]


def _get(client: Client, name: str, *arguments: Any, **query: Any) -> Callable[[], Any]:
    return partial(client.get, reverse(f"admin:{name}", args=arguments, query=query))


def _searching(client: Client, bank: Any) -> Requests:
    items = partial(_get, client, "itembank_item_changelist")
    yield "home", _get(client, "index")
    yield "items", items()
    yield "search, a common word", items(q="the")
    yield "search, a phrase and a word left out", items(q='"how many" -tablet')
    yield "search, the start of a word", items(q="do*")
    yield "search, a code", items(q="S4999")


def _filtering(client: Client, bank: Any) -> Requests:
    items, item = partial(_get, client, "itembank_item_changelist"), bank.forms.first().entries.first().revision.item
    yield "items, last page by content", items(sort="content__code", page=2000)
    yield "by content and status", items(content=bank.content_codes.first().pk, status="approved")
    yield "by type", items(type="single-choice")
    yield "by author", items(author="writer")
    yield "unused", items(use="none")
    yield "in one pool", items(pool=bank.exams.get().pools.first().pk)
    yield "flagged", items(flag="undecided")
    yield "not calibrated", items(calibration="no")
    yield "by difficulty", items(b_from=-1, b_to=1)
    yield "by p-value", items(p_from=0.2, p_to=0.9)
    yield "by words, difficulty and point-biserial", items(q="dose", b_from=0, r_from=0.2)
    yield "an item", _get(client, "itembank_item_change", item.pk)
    yield "who has seen it", _get(client, "item_sightings", item.pk)
    yield "the bank", _get(client, "itembank_bank_change", bank.pk)
    yield "content tree", _get(client, "content_tree", bank.code)
    yield "parameters", _get(client, "itembank_parameterversion_changelist")
    yield "audit trail", _get(client, "itembank_auditevent_changelist")
    yield "audit trail, search", _get(client, "itembank_auditevent_changelist", q="S4999")


def _reviewing(client: Client, bank: Any) -> Requests:
    yield "review queue", _get(client, "review_queue")
    yield "review page", _get(client, "item_review", bank.items.filter(status="review").first().pk)


def _writing(client: Client, bank: Any) -> Requests:
    from itembank.actors import Actor
    from itembank.writing.actions import create_item

    writer = Actor(get_user_model().objects.get(pk=client.session["_auth_user_id"]))
    yield "my items", _get(client, "my_items", show="approved")
    for kind, code in (("a sum", "S2"), ("prose", "P2")):
        item = create_item(writer, bank, bank.items.get(code=code).latest)
        yield f"items similar to {kind}", _get(client, "similar_items", item.pk)
    yield "open the editor", _get(client, "edit_item", item.pk)
    yield "autocomplete", _get(client, "find_items", bank.code, q="dose")
    edits = count()

    def save(url: str) -> Any:
        length = next(edits)
        body = {"changes": {"references": "x" * (length + 1)}, "base": {"references": "x" * length}}
        return client.post(url, body, content_type="application/json")

    yield "save and preview", partial(save, reverse("admin:save_item", args=[item.pk]))
    yield "first save of a new item", partial(save, reverse("admin:new_item", args=[bank.code]))


WORK = {
    "manager": (_searching, _filtering, _reviewing, _writing),
    "writer": (_searching, _writing),
    "reviewer": (_searching, _reviewing),
}


def _time(request: Callable[[], Any]) -> tuple[float, int]:
    """The median in milliseconds, and the number of queries."""
    times = []
    for _ in range(REPEATS):
        with CaptureQueriesContext(connection) as queries:
            start = time.perf_counter()
            assert request().status_code == 200
            times.append(1000 * (time.perf_counter() - start))
    return median(times), len(queries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ITEMBANK_HOME"] = parser.parse_args().home or scratch
        os.environ["DJANGO_SETTINGS_MODULE"] = "itembank.site.settings"
        django.setup()
        from benchmarks.large_bank import build
        from itembank.models import Bank

        call_command("migrate", verbosity=0)
        bank = Bank.objects.filter(code="large").first() or build("large")
        print("| Role | Request | Median | Queries |\n|---|---|---|---|")
        for role, parts in WORK.items():
            client = Client(HTTP_HOST="localhost")
            client.force_login(get_user_model().objects.get(username=role))
            for label, request in (each for part in parts for each in part(client, bank)):
                took, queries = _time(request)
                print(f"| {role} | {label} | {took:.0f} ms{' (over)' * (took > TARGET_MS)} | {queries} |", flush=True)


if __name__ == "__main__":
    main()
