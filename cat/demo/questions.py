"""Readable calculation items, each with its key worked out from the numbers drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from itembank.exchange.records import ItemRecord

LETTERS = "ABCD"
# The slips that make plausible wrong answers: a misplaced decimal point, or a step left out or done twice.
_SLIPS = (0.1, 0.25, 0.5, 1.5, 2, 4, 10)


@dataclass(frozen=True)
class Question:
    stem: str
    answer: float
    unit: str
    working: str


def _conversion(rng: Random) -> Question:
    large, small = rng.choice([("g", "mg"), ("mg", "micrograms"), ("L", "mL"), ("kg", "g")])
    amount = rng.randrange(5, 1000) / 200
    stem = f"A label gives a quantity as {amount:g} {large}. How much is that in {small}?"
    return Question(stem, amount * 1000, small, f"{amount:g} * 1000")


def _dosing(rng: Random) -> Question:
    weight, daily, doses = rng.randrange(8, 60), rng.choice([6, 12, 18, 24, 30, 36]), rng.choice([2, 3, 4])
    stem = (
        f"A child weighs {weight} kg. The order is {daily} mg/kg a day in {doses} equal doses. How large is one dose?"
    )
    return Question(stem, weight * daily / doses, "mg", f"{weight} * {daily} / {doses}")


def _concentration(rng: Random) -> Question:
    percent, volume = rng.randrange(1, 41) / 2, rng.randrange(2, 41) * 25
    stem = f"How much active ingredient is in {volume} mL of a {percent:g}% w/v solution?"
    return Question(stem, percent * volume / 100, "g", f"{volume} * {percent:g} / 100")


def _dilution(rng: Random) -> Question:
    stock, wanted, volume = rng.choice([20, 25, 40, 50]), rng.randrange(1, 13), rng.randrange(2, 21) * 50
    stem = f"How much of a {stock}% stock solution is needed to prepare {volume} mL at {wanted}%?"
    return Question(stem, volume * wanted / stock, "mL", f"{volume} * {wanted} / {stock}")


def _infusion(rng: Random) -> Question:
    rate, hours = rng.randrange(4, 50) * 5, rng.randrange(2, 13)
    stem = f"{rate * hours} mL is to be infused over {hours} hours. At what rate should the pump be set?"
    return Question(stem, rate, "mL an hour", f"{rate * hours} / {hours}")


def _supply(rng: Random) -> Question:
    tablets, times, days = rng.choice([2, 3]), rng.choice([2, 3, 4]), rng.randrange(5, 91)
    total = tablets * times * days
    stem = f"A patient takes {tablets} tablets {times} times a day. How long will {total} tablets last?"
    return Question(stem, days, "days", f"{total} / ({tablets} * {times})")


def _compounding(rng: Random) -> Question:
    part, batch, order = rng.randrange(2, 40), rng.choice([100, 200, 500]), rng.randrange(2, 16) * 30
    stem = f"A formula for {batch} g of ointment calls for {part} g of zinc oxide. How much is needed for {order} g?"
    return Question(stem, part * order / batch, "g", f"{part} * {order} / {batch}")


def _stock(rng: Random) -> Question:
    weekly, weeks, reserve = rng.randrange(4, 40), rng.randrange(2, 7), rng.randrange(1, 7) * 4
    stem = (
        f"A pharmacy uses {weekly} packs a week, delivery takes {weeks} weeks, and {reserve} packs are kept in "
        "reserve. At what stock level should it reorder?"
    )
    return Question(stem, weekly * weeks + reserve, "packs", f"{weekly} * {weeks} + {reserve}")


@dataclass(frozen=True)
class Area:
    code: str
    share: float
    ask: Callable[[Random], Question]


AREAS = (
    Area("conversions", 0.10, _conversion),
    Area("dosing", 0.20, _dosing),
    Area("concentrations", 0.12, _concentration),
    Area("dilutions", 0.12, _dilution),
    Area("infusions", 0.14, _infusion),
    Area("supply", 0.12, _supply),
    Area("compounding", 0.10, _compounding),
    Area("stock", 0.10, _stock),
)


def write_item(code: str, area: Area, rng: Random) -> ItemRecord:
    question = area.ask(rng)
    values = sorted(question.answer * factor for factor in (1, *rng.sample(_SLIPS, len(LETTERS) - 1)))
    return ItemRecord(
        code,
        stem=question.stem,
        options=[f"{value:g} {question.unit}" for value in values],
        key=LETTERS[values.index(question.answer)],
        rationale=f"{question.working} = {question.answer:g} {question.unit}.",
        content=area.code,
        attributes={"seconds": str(rng.randrange(40, 125, 5))},
    )
