"""Ten quarterly administrations, each linked to the one before, in which some anchors drift."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from analysis.irt.arrays import Floats, Integers
from cat.demo.questions import LETTERS
from itembank.exchange.records import CandidateRecord, ItemRecord, ResponseBatch
from itembank.models import ItemRole

QUARTERS = 10
CANDIDATES = 2000
ANCHORS, NEW_ITEMS = 40, 60
DRIFTING_ANCHORS, DRIFT = 4, -0.6
FIRST_MEAN, QUARTERLY_GAIN, SD = 0.1, 0.05, 0.7
# Planted in the last administration, for item analysis to find.
BIASED_ITEMS, BIAS = 2, 0.9


@dataclass(frozen=True)
class Quarter:
    code: str
    held_on: date
    roles: dict[str, str]
    responses: ResponseBatch


def quarters(
    items: Sequence[ItemRecord], difficulties: Floats, today: date, rng: np.random.Generator
) -> Iterator[Quarter]:
    """The first `ANCHORS` items anchor the first form, and each form takes the next `NEW_ITEMS`."""
    earlier = np.arange(ANCHORS)
    for number in range(QUARTERS):
        anchors = np.sort(rng.choice(earlier, ANCHORS, replace=False))
        earlier = ANCHORS + number * NEW_ITEMS + np.arange(NEW_ITEMS)
        on_form = np.sort(np.concatenate([anchors, earlier]))
        form = [items[place] for place in on_form]
        difficulty = difficulties[on_form] + DRIFT * np.isin(on_form, rng.choice(anchors, DRIFTING_ANCHORS, False))

        held_on = today - timedelta(days=91 * (QUARTERS - number) - 60)
        code = f"{held_on:%Y-%m}"
        abroad = rng.random(CANDIDATES) < 0.25
        logits = rng.normal(FIRST_MEAN + number * QUARTERLY_GAIN, SD, (CANDIDATES, 1)) - difficulty
        keys = np.array([LETTERS.index(item.key) for item in form])
        if number == QUARTERS - 1:
            logits[abroad, -BIASED_ITEMS - 1 : -1] -= BIAS
            # Candidates who know this one choose another option than the stored key.
            keys[-1] = (keys[-1] + 1) % len(LETTERS)
        names = [f"{code}-{candidate:04}" for candidate in range(1, CANDIDATES + 1)]
        details = {
            name: CandidateRecord({"trained": "abroad" if is_abroad else "at home"})
            for name, is_abroad in zip(names, abroad, strict=True)
        }
        yield Quarter(
            code,
            held_on,
            {item.code: ItemRole.ANCHOR if n < ANCHORS else ItemRole.SCORED for n, item in enumerate(form)},
            replace(_batch(names, form, _choices(logits, keys, rng), rng), details=details),
        )


def _choices(logits: Floats, keys: Integers, rng: np.random.Generator) -> Integers:
    right = rng.logistic(size=logits.shape) < logits
    return (keys + np.where(right, 0, rng.choice([1, 2, 3], logits.shape, p=[0.5, 0.3, 0.2]))) % len(LETTERS)


def _batch(names: list[str], form: list[ItemRecord], choices: Integers, rng: np.random.Generator) -> ResponseBatch:
    typical = np.array([float(item.attributes["seconds"]) for item in form])
    return ResponseBatch(
        candidates=names,
        items=[item.code for item in form],
        starts=np.arange(len(names) + 1) * len(form),
        columns=np.tile(np.arange(len(form)), len(names)),
        answers=choices.ravel(),
        values=list(LETTERS),
        seconds=np.round(typical * rng.lognormal(0, 0.35, choices.shape)).ravel(),
    )
