"""A bank with a row of every kind, each named after the bank, so that a page that leaks one is easy to spot."""

from django.utils import timezone

from itembank.actions.banks import create_bank
from itembank.actions.filters import save_filter
from itembank.actions.item_sets import freeze
from itembank.actors import OPERATOR
from itembank.models import ItemRole
from itembank.runs.lifecycle import run_now
from itembank.selection import Selection
from tests import factories

RULES = {"cut": 0.0, "min_items": 1, "max_items": 2, "stop": {"rule": "length"}}


def add_programme(code, size=2, suffix=""):
    """`suffix` ends every name and text."""
    bank = create_bank(OPERATOR, code, suffix)
    items = factories.binary_items([0.5] * size, prefix=f"{code}-item{suffix}")
    options = [{"id": "A", "text": "<b>Right</b>"}, {"id": "B", "text": f"Wrong{suffix}"}]
    wording = {
        "item_type": "single-choice",
        "stem": f"{code} stem{suffix}",
        "options": options,
        "key": {"correct": ["A"]},
    }
    factories.add_items(bank, items.codes, content=[f"{code}-area{suffix}"] * size, **wording)
    factories.add_parameters(bank, items)
    bank.content_codes.update(name=suffix)
    attributes = [{f"site{suffix}": suffix}] * size
    bank.items.update(attributes=attributes[0])
    exam = bank.exams.create(code=f"{code}-exam{suffix}")
    exam.rule_versions.create(number=1, rules=RULES)
    bank.standards.create(exam=exam, cut=0, effective_from=timezone.localdate())
    form = bank.forms.create(code=f"{code}-form{suffix}")
    for item_set in form, exam.pools.create(code=f"{code}-pool{suffix}"):
        freeze(OPERATOR, item_set, dict.fromkeys(items.codes, ItemRole.SCORED))
    answers = [["A"] * (size - 1) + [""]] * size
    factories.add_administration(bank, f"{code}-spring{suffix}", items.codes, answers, form=form, attributes=attributes)
    save_filter(OPERATOR, bank, f"{code}-filter{suffix}", Selection(first_attempts=True))
    run_now(OPERATOR, bank, "example", {"administration": f"{code}-spring{suffix}"})
    return bank
