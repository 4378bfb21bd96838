"""Builds the demo through the same actions that users call."""

from random import Random
from typing import Any

import numpy as np
from django.db import transaction
from django.utils import timezone

from analysis import irt
from analysis.irt.arrays import Floats, Progress
from analysis.parameters.actions import import_parameters
from analysis.parameters.tables import ParameterBatch
from cat.demo import history
from cat.demo.logins import create_logins
from cat.demo.questions import AREAS, write_item
from cat.demo.workspace import add_work_in_progress
from cat.engine.rules import Rules
from cat.pools.actions import create_exam
from itembank.actions.banks import create_bank
from itembank.actions.form_import import import_form
from itembank.actions.item_import import import_items
from itembank.actions.response_import import import_responses
from itembank.actors import OPERATOR
from itembank.exchange.records import ItemBatch, ItemRecord
from itembank.models import Bank, Run
from itembank.runs.lifecycle import run_now

BANK, EXAM = "demo", "demo-licence"
NAME = "Pharmacy calculations (generated)"
CUT = -0.11
ITEMS, POOLS, POOL_SIZE = 4400, 4, 1000
RULES = {
    "cut": CUT,
    "min_items": 60,
    "max_items": 250,
    "estimator": "owen-ml",
    "randomesque": 15,
    "stop": {"rule": "confidence", "z": 1.65},
    "population": {"mean": 0.4, "sd": 0.6},
    "content": {area.code: area.share for area in AREAS},
}


@transaction.atomic
def build(progress: Progress) -> Bank:
    rng = np.random.default_rng(0)
    bank = create_bank(OPERATOR, BANK, NAME)
    create_logins(bank)
    progress(0.0, "Writing items")
    items, difficulties = _write_items(rng)
    import_items(OPERATOR, bank, ItemBatch(items), approve=True)
    _import_scale(bank, items, difficulties)

    for number, quarter in enumerate(history.quarters(items, difficulties, timezone.localdate(), rng)):
        progress(0.1 + 0.06 * number, f"Calibrating and linking {quarter.code}")
        if number == 0:
            _run(bank, "standard", cut=CUT, effective_from=quarter.held_on, passing_score=70, approve=True)
        _administer(bank, quarter, is_latest=number == history.QUARTERS - 1)
    _run(bank, "drift")
    add_work_in_progress(bank)

    progress(0.75, "Assembling four pools")
    create_exam(OPERATOR, bank, EXAM, Rules.from_mapping(RULES))
    _run(bank, "pool_assembly", exam=EXAM, count=POOLS, size=POOL_SIZE)
    progress(0.8, "Simulating the pools")
    _run(bank, "comparability", exam=EXAM)
    progress(0.9, "Studying other stopping rules, pool sizes and cuts")
    for question in ("stopping", "pool-size", "cut"):
        _run(bank, "design_study", exam=EXAM, question=question)
    return bank


def _run(bank: Bank, kind: str, *, approve: bool = False, **settings: Any) -> Run:
    return run_now(OPERATOR, bank, kind, settings, approve=approve)


def _write_items(rng: np.random.Generator) -> tuple[list[ItemRecord], Floats]:
    words = Random(0)
    # Each run of 50 items holds the areas in their shares, so that every form is balanced.
    pattern = [area for area in AREAS for _ in range(round(50 * area.share))]
    areas = [area for _ in range(ITEMS // len(pattern)) for area in words.sample(pattern, len(pattern))]
    items = [write_item(f"PC{number:04}", area, words) for number, area in enumerate(areas, 1)]
    return items, rng.normal(-0.2, 1, ITEMS)


def _import_scale(bank: Bank, items: list[ItemRecord], difficulties: Floats) -> None:
    """The parameters that the programme arrived with: all but those of the items that its forms will bring in."""
    new = range(history.ANCHORS, history.ANCHORS + history.QUARTERS * history.NEW_ITEMS)
    known = [
        irt.Item(item.code, "rasch", {"a": 1.0, "b": round(b, 3), "c": 0.0})
        for place, (item, b) in enumerate(zip(items, difficulties.tolist(), strict=True))
        if place not in new
    ]
    import_parameters(OPERATOR, bank, ParameterBatch(known), approve=True)


def _administer(bank: Bank, quarter: history.Quarter, *, is_latest: bool) -> None:
    """The latest administration is left with its flags and its link for a visitor to decide."""
    code = quarter.code
    form, _ = import_form(OPERATOR, bank, f"form-{code}", quarter.roles)
    import_responses(OPERATOR, bank, code, quarter.responses, form=form, held_on=quarter.held_on)
    link = {} if is_latest else {"flagged_anchors": "drop"}
    _run(bank, "calibration", administrations=[code], model="rasch", link=link, approve=not is_latest)
    if is_latest:
        _run(bank, "item_analysis", administration=code, group="trained", reference="at home")
    else:
        _run(bank, "equating", form=form.code, approve=True)
        _run(bank, "scoring", administration=code)
