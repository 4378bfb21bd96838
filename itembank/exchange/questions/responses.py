"""The responses on which two ways of scoring an item are compared."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Context, Decimal, localcontext
from itertools import combinations, pairwise, permutations, product
from math import factorial, prod
from random import Random

from itembank.item_types import ITEM_TYPES
from itembank.item_types.arranged import Matching, Ordering, sides
from itembank.item_types.choice import InlineChoice, MultipleResponse
from itembank.item_types.entry import Answer
from itembank.item_types.selected import Selected
from itembank.models import Revision

Picks = tuple[str, ...]
# Up to this many, every response is tried.
MAX_TRIED = 1024
_SAMPLE = 200
EXACT = Context(prec=800)


def slots(wording: Revision) -> list[list[str]]:
    """Groups of picks, of each of which a response holds one at most."""
    if wording.item_type == Matching.name:
        prompts, choices = sides(wording)
        return [[f"{prompt['id']}-{choice['id']}" for choice in choices] for prompt in prompts]
    groups = defaultdict(list)
    for option in wording.options:
        apart = {MultipleResponse.name: option["id"], InlineChoice.name: option.get("gap")}
        groups[apart.get(wording.item_type)].append(option["id"])
    return list(groups.values())


def count_responses(wording: Revision) -> int:
    if wording.item_type == Ordering.name:
        return factorial(len(wording.options))
    return prod(len(slot) + 1 for slot in slots(wording))


def responses(wording: Revision, best: Sequence[str], *, few: bool = False) -> list[Picks]:
    """Every response, or if those are too many or `few` will do, the ones near `best` and some drawn at random."""
    every = count_responses(wording) <= (32 if few else MAX_TRIED)
    drawn = 10 if few else _SAMPLE
    if wording.item_type == Ordering.name:
        ids = [option["id"] for option in wording.options]
        return list(permutations(ids) if every else dict.fromkeys(_some_orders(best or ids, drawn)))
    groups = slots(wording)
    found = product(*([*slot, ""] for slot in groups)) if every else _some_picks(groups, best, drawn)
    return [picks for picks in dict.fromkeys(tuple(sorted(filter(None, picks))) for picks in found) if picks]


def only_in_place(order: Sequence[str], place: int) -> Picks:
    """An order that has every other step out of its place."""
    others = [*order[:place], *order[place + 1 :]]
    moved = others[1:] + others[:1]
    return (*moved[:place], order[place], *moved[place:])


def _some_orders(best: Sequence[str], drawn: int) -> Iterator[Picks]:
    yield tuple(best)
    yield from (only_in_place(best, place) for place in range(len(best)))
    for first, second in combinations(best, 2):
        yield tuple({first: second, second: first}.get(step, step) for step in best)
    rng = Random(0)
    yield from (tuple(rng.sample(best, len(best))) for _ in range(drawn))


def _some_picks(groups: list[list[str]], best: Sequence[str], drawn: int) -> Iterator[Picks]:
    yield tuple(best)
    for slot in groups:
        rest = tuple(pick for pick in best if pick not in slot)
        for pick in [*slot, ""]:
            yield from ((pick,), (*rest, pick))
    rng = Random(0)
    right = [next((pick for pick in slot if pick in best), "") for slot in groups]
    for _ in range(drawn):
        skill = rng.random()
        yield tuple(
            pick if rng.random() < skill else rng.choice([*slot, ""]) for pick, slot in zip(right, groups, strict=True)
        )


def score_alike(first: Revision, second: Revision) -> bool:
    """Whether two revisions of a keyed type score alike, taking their options to correspond place by place."""
    kind = ITEM_TYPES[first.item_type]
    if not isinstance(kind, Selected):
        typed = _edge_cases([*first.key["answers"], *second.key["answers"]])
        return all(kind.score(first.key, text) == kind.score(second.key, text) for text in typed)
    names = {old["id"]: new["id"] for old, new in zip(first.options, second.options, strict=True)}

    def other(picks: Picks) -> str:
        renamed = ["-".join(names[part] for part in pick.split("-")) for pick in picks]
        return "|".join(kind.arrange(second, renamed))

    orders = [tuple(name.split("|")) for name in first.key.get("points", {}) if "|" in name]
    return len(orders) == sum("|" in name for name in second.key.get("points", {})) and all(
        kind.score(first.key, "|".join(picks)) == kind.score(second.key, other(picks))
        for picks in [*responses(first, first.key["correct"]), *orders]
    )


def spellings(text: str) -> list[str]:
    """The text in several cases."""
    alternating = "".join(letter.upper() if place % 2 else letter.lower() for place, letter in enumerate(text))
    cases = dict.fromkeys([text, alternating, alternating.swapcase(), text.upper(), text.lower()])
    return [each for each in cases if each.casefold() == text.casefold()]


def around(numbers: Iterable[Decimal]) -> list[Decimal]:
    """The numbers in order, with one more below, between each two, and above."""
    ends = sorted(set(numbers)) or [Decimal(0)]
    with localcontext(EXACT):
        between = [number for low, high in pairwise(ends) for number in (low, (low + high) / 2)]
        return [ends[0] - 1, *between, ends[-1], ends[-1] + 1]


def bounds(value: str | Decimal, tolerance: str | Decimal) -> tuple[Decimal, Decimal]:
    return EXACT.subtract(Decimal(value), Decimal(tolerance)), EXACT.add(Decimal(value), Decimal(tolerance))


def _edge_cases(answers: list[Answer]) -> list[str]:
    if all("text" in answer for answer in answers):
        return [text for answer in answers for text in spellings(answer["text"])]
    return [
        str(number) for number in around(end for each in answers for end in bounds(each["value"], each["tolerance"]))
    ]
