from dataclasses import replace

import pytest

from analysis import irt
from analysis.loading.parameters import load_current, load_frozen
from itembank.actions.item_sets import freeze, hash_entries
from itembank.actors import OPERATOR
from itembank.errors import Refusal
from tests import factories

ITEMS = factories.binary_items([-1, 0, 1])
SCORED = dict.fromkeys(ITEMS.codes, "scored")


@pytest.fixture
def pool(bank):
    return bank.exams.create(code="exam").pools.create(code="pool")


def test_new_parameters_and_recoding_leave_a_frozen_pool_as_it_was(bank, pool):
    factories.add_parameters(bank, ITEMS, content=["care"] * 3)
    freeze(OPERATOR, pool, SCORED)
    factories.add_parameters(bank, ITEMS.rescaled(1, 2))
    bank.items.update(content=bank.content_codes.create(code="safety"))
    assert load_current(bank).items.b.tolist() == [1, 2, 3]
    assert load_frozen(pool).items.b.tolist() == [-1, 0, 1]
    assert hash_entries(pool) == pool.content_hash


def test_every_unusable_item_is_named(bank, pool):
    factories.add_parameters(bank, ITEMS)
    factories.add_items(bank, ["NEW", "PILOT"])
    bank.items.filter(code="I0001").update(status="retired")
    with pytest.raises(Refusal) as refusal:
        freeze(OPERATOR, pool, {**SCORED, "NEW": "scored", "PILOT": "pretest", "TYPO": "scored"})
    assert [problem.reason.split()[0] for problem in refusal.value.problems] == ["I0001", "NEW", "TYPO"]
    assert not pool.entries.exists()


def test_parameters_from_few_responses_need_a_reason(bank, pool):
    factories.add_parameters(bank, irt.Items(replace(item, responses=249) for item in ITEMS))
    with pytest.raises(Refusal, match="249 responses"):
        freeze(OPERATOR, pool, SCORED)
    freeze(OPERATOR, pool, SCORED, reason="A small programme")
    assert bank.audit_events.latest("pk").reason == "A small programme"


def test_only_the_live_revision_is_frozen_and_a_later_editorial_one_shares_its_parameters(bank, pool):
    item = factories.add_items(bank, ["I0001"])["I0001"]
    editorial = item.revisions.create(number=2, stem="Reworded")
    rewritten = item.revisions.create(number=3, generation=2, stem="Another question", submitted=False)
    bank.items.update(latest=rewritten)
    factories.add_parameters(bank, ITEMS)
    freeze(OPERATOR, pool, SCORED)
    assert pool.entries.first().revision == item.live
    assert editorial.parameter_versions.get().status == "current"
    assert not rewritten.parameter_versions.exists()
