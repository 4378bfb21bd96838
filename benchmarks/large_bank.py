"""A bank of 100,000 items with what years of use leave behind. Django must be set up before this is imported."""

from itertools import accumulate
from random import Random
from string import ascii_lowercase

from django.contrib.auth.models import User
from django.db import connection, transaction

from cat.demo.questions import AREAS, write_item
from itembank.actions.item_import import import_items
from itembank.actions.item_sets import freeze
from itembank.actors import OPERATOR, Actor
from itembank.exchange.records import ItemBatch, ItemRecord
from itembank.models import Bank, ItemRole, ItemStatistics, ParameterStatus, ParameterVersion, Role, RunStatus
from itembank.review.submitting import send_to_review

ITEMS, VOCABULARY = 100_000, 20_000
WRITTEN_BY_ONE, IN_REVIEW = 2000, 500
FORMS, FORM_LENGTH = 20, 200
POOLS, POOL_SIZE = 4, 1500


@transaction.atomic
def build(code: str) -> Bank:
    """Each role has one member, who is named after it."""
    bank, rng = Bank.objects.create(code=code), Random(0)
    for role in Role:
        bank.memberships.create(user=User.objects.create_user(role), role=role)
    import_items(OPERATOR, bank, ItemBatch(_records(rng)), approve=True)
    _add_measures(bank, rng)
    items = rng.sample(list(bank.items.order_by("pk")), ITEMS)
    exam = bank.exams.create(code=code)
    holders = [(bank.forms.create(code=f"F{number}"), FORM_LENGTH) for number in range(FORMS)]
    for holder, size in [*holders, *((exam.pools.create(code=f"P{number}"), POOL_SIZE) for number in range(POOLS))]:
        freeze(OPERATOR, holder, {item.code: ItemRole.SCORED for item in rng.sample(items, size)})
    written = [item.pk for item in items[-WRITTEN_BY_ONE:]]
    bank.items.filter(pk__in=written).update(owner=User.objects.get(username=Role.WRITER))
    send_to_review(OPERATOR, items[:IN_REVIEW], "Due for another look.")
    for role in (Role.MANAGER, Role.TEST_DEVELOPER):
        Actor(User.objects.get(username=role)).record_each(bank, "view item", items)
    if connection.vendor == "postgresql":
        # Its server does this by itself, within a minute or so.
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
    return bank


def _records(rng: Random) -> list[ItemRecord]:
    """Half are the demo's sums, the worst case as they differ only in their numbers. Half follow Zipf's law."""
    words = ["".join(rng.choices(ascii_lowercase, k=rng.randint(3, 11))) for _ in range(VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def prose(length: int) -> str:
        return " ".join(rng.choices(words, cum_weights=weights, k=length))

    sums = [write_item(f"S{number}", rng.choice(AREAS), rng) for number in range(ITEMS // 2)]
    others = [ItemRecord(f"P{number}", prose(35), [prose(6) for _ in range(4)], "A") for number in range(ITEMS // 2)]
    return sums + others


def _add_measures(bank: Bank, rng: Random) -> None:
    """Every item is calibrated and analysed, and a tenth are flagged."""
    run = bank.runs.create(kind="parameter_import", status=RunStatus.DONE)
    administration = bank.administrations.create(code="all")
    revisions = list(bank.items.values_list("live", flat=True))
    ParameterVersion.objects.bulk_create(
        ParameterVersion(
            revision_id=pk,
            run=run,
            model="2pl",
            values={"a": rng.lognormvariate(0, 0.3), "b": rng.gauss(0, 1)},
            status=ParameterStatus.CURRENT,
        )
        for pk in revisions
    )
    ItemStatistics.objects.bulk_create(
        ItemStatistics(
            run=run,
            administration=administration,
            revision_id=pk,
            responses=500,
            p=rng.random(),
            corrected_point_biserial=rng.gauss(0.3, 0.1),
            flags=["low discrimination"] if rng.random() < 0.1 else [],
        )
        for pk in revisions
    )
