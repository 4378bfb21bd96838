"""Times the editor's requests on a bank of 100,000 items. DATABASE_URL may name an empty database."""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate, count
from random import Random
from statistics import median
from string import ascii_lowercase
from typing import Any

import django
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.urls import reverse

ITEMS, VOCABULARY, REPEATS = 100_000, 20_000, 7


def _fill(bank: Any) -> None:
    """Half are the demo's sums, the worst case as they differ only in their numbers. Half follow Zipf's law."""
    from cat.demo.questions import AREAS, write_item
    from itembank.actions.item_import import import_items
    from itembank.actors import OPERATOR
    from itembank.exchange.records import ItemBatch, ItemRecord

    rng = Random(0)
    words = ["".join(rng.choices(ascii_lowercase, k=rng.randint(3, 11))) for _ in range(VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def prose(length: int) -> str:
        return " ".join(rng.choices(words, cum_weights=weights, k=length))

    sums = [write_item(f"S{number}", rng.choice(AREAS), rng) for number in range(ITEMS // 2)]
    others = [ItemRecord(f"P{number}", prose(35), [prose(6) for _ in range(4)], "A") for number in range(ITEMS // 2)]
    import_items(OPERATOR, bank, ItemBatch(sums + others), approve=True)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def _time(label: str, request: Callable[[], Any]) -> None:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        assert request().status_code == 200
        times.append(1000 * (time.perf_counter() - start))
    print(f"| {label} | {median(times):.0f} ms |")


def time_requests(bank: Any, role: str) -> None:
    from django.contrib.auth.models import User

    from itembank.actors import Actor
    from itembank.writing.actions import create_item

    user, client = User.objects.create_user(f"{role}-{time.time_ns()}"), Client(HTTP_HOST="localhost")
    bank.memberships.create(user=user, role=role)
    client.force_login(user)
    for kind, code in (("a sum", "S2"), ("prose", "P2")):
        item = create_item(Actor(user), bank, bank.items.get(code=code).latest)
        _time(f"{role}: items similar to {kind}", partial(client.get, reverse("admin:similar_items", args=[item.pk])))
    _time(f"{role}: open the editor", partial(client.get, reverse("admin:edit_item", args=[item.pk])))
    for route in ("find_items", "find_passages"):
        _time(f"{role}: {route}", partial(client.get, reverse(f"admin:{route}", args=[bank.code]), {"q": "dose"}))
    edits = count()

    def save(url: str) -> Any:
        length = next(edits)
        body = {"changes": {"references": "x" * (length + 1)}, "base": {"references": "x" * length}}
        return client.post(url, body, content_type="application/json")

    _time(f"{role}: save and preview", partial(save, reverse("admin:save_item", args=[item.pk])))
    _time(f"{role}: first save of a new item", partial(save, reverse("admin:new_item", args=[bank.code])))


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(ITEMBANK_HOME=home, DJANGO_SETTINGS_MODULE="itembank.site.settings")
        django.setup()
        from itembank.models import Bank

        call_command("migrate", verbosity=0)
        bank = Bank.objects.create(code="large")
        _fill(bank)
        print("| Request | Median |\n|---|---|")
        for role in ("writer", "test_developer"):
            time_requests(bank, role)


if __name__ == "__main__":
    main()
