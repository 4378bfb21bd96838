"""Readable calculation items, each with its key worked out from the numbers drawn."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from itembank.actors import Actor
from itembank.exchange.records import ItemRecord
from itembank.models import Bank, Item, Revision
from itembank.writing.actions import create_item, upload_image
from itembank.writing.answers import Answer, Row, apply_answer

LETTERS = "ABCD"
_TIMES = "\N{MULTIPLICATION SIGN}"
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
        rationale=f"{question.working.replace('*', _TIMES)} = {question.answer:g} {question.unit}.",
        content=area.code,
        attributes={"seconds": str(rng.randrange(40, 125, 5))},
    )


def write_each_type(actor: Actor, bank: Bank, rng: Random) -> list[Item]:
    """Nine drafts, one of each type, as the actor would write them. The first three share a case."""
    weight, per_kg, drawn = rng.randrange(6, 20) * 2, rng.choice([10, 15]), rng.randrange(3, 9)
    case = (
        "A child is prescribed an oral suspension.\n\n| Order | Detail |\n| --- | --- |\n"
        f"| Weight | {weight} kg |\n| Dose | {per_kg} mg/kg every 6 hours |\n| In stock | 250 mg in 5 mL |"
    )
    stimulus = bank.stimuli.create(code=f"case-{bank.stimuli.count() + 1}", text=case)
    image = upload_image(actor, bank, _syringe(drawn)).reference
    items = []
    for place, (area, stem, answer, rationale) in enumerate([*_case_items(weight, per_kg), *_others(image, drawn)]):
        wording = Revision(stem=stem, rationale=rationale, references="Candidate handbook, chapter on " + area)
        apply_answer(answer, wording, None)
        content = bank.content_codes.filter(code=area).first()
        items.append(create_item(actor, bank, wording, content=content, stimulus=stimulus if place < 3 else None))
    return items


# An item's area, stem, answer and rationale.
Written = tuple[str, str, Answer, str]


def _options(*texts: str, gap: str = "") -> list[Row]:
    """A star marks a right option."""
    return [Row(text=text.removeprefix("*"), right=text.startswith("*"), gap=gap) for text in texts]


def _case_items(weight: int, per_kg: int) -> Iterator[Written]:
    dose = weight * per_kg
    formula = r"$$\text{volume} = \frac{\text{dose}}{\text{strength}} \times \text{quantity}$$"
    answer = Answer(type="numeric", rows=[Row(text=f"{dose / 50:g}", tolerance="0.05")], unit="mL")
    yield "dosing", f"What volume gives one dose?\n\n{formula}", answer, f"{dose} mg at 50 mg/mL is {dose / 50:g} mL."
    rows = _options(f"*One dose is {dose} mg", f"One dose is {dose * 4} mg", "*There are 4 doses a day")
    answer = Answer(type="multiple-response", rows=rows + _options("There are 6 doses a day"), partial=True)
    yield "dosing", "Which statements about this order are correct?", answer, "24 hours hold four spans of 6 hours."
    rows = _options("25", "*50", "250", gap="1") + _options(f"{dose * 2}", f"*{dose * 4}", f"{dose * 6}", gap="2")
    stem = "The suspension holds [[1]] mg in each mL, and the child receives [[2]] mg a day."
    answer = Answer(type="inline-choice", rows=rows, partial=True)
    yield "concentrations", stem, answer, f"250 / 5 = 50, and four doses of {dose} mg make {dose * 4} mg."


def _others(image: str, drawn: int) -> Iterator[Written]:
    stem = f"![A 10 mL syringe, partly filled]({image})\n\nThe solution holds 20 mg/mL. How much drug is drawn up?"
    reasons = {1: "This is the volume.", 10: "This halves the strength.", 20: "", 40: "This doubles the strength."}
    rows = [Row(text=f"{drawn * each} mg", right=each == 20, rationale=why) for each, why in reasons.items()]
    yield "concentrations", stem, Answer(rows=rows), f"The plunger stands at {drawn} mL."
    answer = Answer(type="true-false", rows=_options("*True", "False"))
    yield "concentrations", "A 5% w/v solution holds 50 mg in each mL.", answer, "5 g in 100 mL is 50 mg in 1 mL."
    answer = Answer(type="short-text", rows=[Row(text="microgram"), Row(text="microgramme"), Row(text="mcg")])
    yield "conversions", "One thousandth of a milligram is one [[1]].", answer, "1 mg is 1,000 micrograms."
    answer = Answer(type="ordering", rows=_options("750 micrograms", "2.5 mg", "0.04 g", "0.001 kg"))
    yield "conversions", "Order these masses from the smallest.", answer, "In mg they are 0.75, 2.5, 40 and 1,000."
    pairs = {"1 in 100": "1%", "1 in 1,000": "0.1%", "1 in 400": "0.25%", "": "4%"}
    answer = Answer(type="matching", rows=[Row(text=ratio, match=each) for ratio, each in pairs.items()], partial=True)
    yield "dilutions", "Match each ratio strength to its percentage.", answer, "Divide 100 by the number of parts."
    levels = ["No workable method", "The right method, with a slip", "100 mL of stock made up to 500 mL, with working"]
    answer = Answer(type="constructed-response", rows=[Row(text=each, points=at) for at, each in enumerate(levels)])
    stem = "Explain how to prepare 500 mL of a 5% solution from a 25% stock, using $C_1 V_1 = C_2 V_2$."
    yield "dilutions", stem, answer, "The stock is five times too strong, so it makes up a fifth of the volume."


def _syringe(drawn: int) -> bytes:
    marks = "".join(
        f'<path d="M{50 + 30 * ml} 20v16"/><text x="{50 + 30 * ml}" y="80" stroke="none" fill="#222">{ml}</text>'
        for ml in range(11)
    )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="420" height="90" viewBox="0 0 420 90" font-family="sans-serif" '
        f'font-size="14" text-anchor="middle"><rect x="50" y="20" width="{30 * drawn}" height="40" fill="#bae6fd"/>'
        f'<g stroke="#222" fill="none"><path d="M50 20h320v40H50zM15 36h35v8H15z"/>{marks}'
        f'<path d="M{52 + 30 * drawn} 20v40m0-20H405m0-22v44" stroke-width="4"/></g></svg>'
    ).encode()
