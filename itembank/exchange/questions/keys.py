"""Finding the key that scores as a file does.

A reader gives the file's scoring as a function of the response. A key is taken only if it agrees with that function,
so an item that the bank would score differently is refused.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import groupby
from typing import TypeVar

from itembank.errors import Refusal
from itembank.exchange.questions.collecting import Question
from itembank.exchange.questions.responses import (
    EXACT,
    MAX_TRIED,
    Picks,
    around,
    count_responses,
    only_in_place,
    responses,
    slots,
    spellings,
)
from itembank.item_types import ITEM_TYPES
from itembank.item_types.arranged import Ordering
from itembank.item_types.base import MAX_SCORE, Key
from itembank.item_types.choice import SingleChoice, TrueFalse
from itembank.item_types.entry import Answer, Numeric, ShortText, read_number
from itembank.item_types.score_only import ConstructedResponse
from itembank.models import Revision

Typed = TypeVar("Typed", str, Decimal)
MAX_ANSWERS = 200
_NO_KEY = "its scoring rules cannot be written as a key"


class NoCredit(Refusal):
    def __init__(self) -> None:
        super().__init__("it has no key: no response earns a point")


def number(text: str | None, default: str = "") -> Decimal:
    """A number as programs write them."""
    written = (text or "").strip() or default
    try:
        return read_number(written if "," in written else written.replace(" ", "?"))
    except Refusal:
        raise Refusal(f"{written[:40]!r} stands where a number must") from None


def fit_picks(
    question: Question,
    score: Callable[[Picks], float],
    correct: Sequence[str] = (),
    *,
    weights: Mapping[str, float] | None = None,
    limit: int = 0,
    also: Iterable[Picks] = (),
    plain: bool = False,
) -> None:
    """Key an item whose type and options are set.

    `correct` and `weights` are what the file says of the right response and each pick, and `also` are responses that
    its rules single out. `plain` vouches that the rules only add up picks or ask for them all, so few trials will do.
    """
    wording = question.wording
    kind = ITEM_TYPES[wording.item_type]
    is_order = wording.item_type == Ordering.name
    stated = tuple(correct if is_order else sorted(set(correct)))
    tried = [picks for picks in [*responses(wording, stated, few=plain), *also] if len(picks) <= (limit or len(picks))]
    given = {picks: score(picks) for picks in tried}
    whole = _whole_points(question, given.values())
    wanted = {picks: max(whole(value), 0) for picks, value in given.items()}
    highest = max(wanted.values())
    best = stated if wanted.get(stated) == highest else min(wanted, key=lambda picks: (-wanted[picks], len(picks)))
    if stated and best != stated:
        question.notes.append(
            "the response that the file calls right does not earn the most, so its rules were followed"
        )
    if not plain and count_responses(wording) > MAX_TRIED:
        question.notes.append("its rules were compared with its key on a sample of its many responses; check the key")
    if score(()) > 0:
        question.notes.append("the file gives points for no answer, which scores 0 here")

    def candidates() -> Iterator[Mapping[str, int]]:
        yield {}
        if is_order:
            yield from _order_points(wanted, best)
            return
        if weights:
            yield {pick: whole(weight) for pick, weight in weights.items()}
        yield _pick_points(wording, best, lambda picks: whole(score(picks)))

    for points in candidates():
        key = _key(best, points, highest, limit)
        if all(kind.score(key, "|".join(picks)) == value for picks, value in wanted.items()):
            wording.key = key
            return
    raise Refusal(_NO_KEY)


def fit_weights(question: Question, weights: Mapping[str, float], grade: float, *, capped: bool = True) -> None:
    """Key an item whose picks each add their share of the grade, for a total from nothing to all of it."""

    def score(picks: Picks) -> float:
        total = sum(weights.get(pick, 0) for pick in picks)
        return grade * (min(max(total, 0), 1) if capped else total)

    tops = (max(slot, key=lambda pick: weights.get(pick, 0)) for slot in slots(question.wording) if slot)
    correct = [pick for pick in tops if weights.get(pick, 0) > 0]
    fit_picks(question, score, correct, weights={pick: grade * share for pick, share in weights.items()}, plain=True)


def fit_text(question: Question, score: Callable[[str], float], texts: Iterable[str]) -> None:
    """Key a short-text item whose rules compare the response with these texts only."""
    kind = ITEM_TYPES[ShortText.name]
    named = _limited([kind.read_response(question.wording, text) for text in texts if text.strip()])
    given = {each: score(each) for text in [*named, "\N{REPLACEMENT CHARACTER}"] for each in spellings(text)}
    whole = _whole_points(question, given.values())
    wanted = {text: max(whole(value), 0) for text, value in given.items()}
    answers: list[Answer] = []
    for text in sorted(named, key=lambda text: -wanted[text]):
        in_any_case = min(wanted[each] for each in spellings(text))
        if wanted[text] > in_any_case:
            answers.append({"text": text, "case_sensitive": True, "points": wanted[text]})
        if in_any_case and not any(
            answer["text"].casefold() == text.casefold() and "case_sensitive" not in answer for answer in answers
        ):
            answers.append({"text": text, "points": in_any_case})
    if any(kind.score({"answers": answers}, text) != value for text, value in wanted.items()):
        raise Refusal(_NO_KEY)
    question.wording.item_type, question.wording.key = kind.name, {"answers": answers}


def fit_number(question: Question, score: Callable[[Decimal], float], ends: Iterable[Decimal]) -> None:
    """Key a numeric item whose score can change at these numbers only."""
    trials = around(_limited(ends))
    given = [score(trial) for trial in trials]
    whole = _whole_points(question, given)
    wanted = [max(whole(value), 0) for value in given]
    if wanted[0] or wanted[-1]:
        raise Refusal("it gives points to a range of numbers that has no end")
    answers = []
    for points in sorted(set(wanted) - {0}, reverse=True):
        earning = [each >= points for each in wanted]
        for earns, run in groupby(range(len(trials)), earning.__getitem__):
            places = list(run)
            if earns and points in (wanted[place] for place in places):
                # The ends are at the odd places.
                low, high = places[0] - (places[0] + 1) % 2, places[-1] + (places[-1] + 1) % 2
                if (low, high) != (places[0], places[-1]):
                    question.notes.append("a range that left out its exact end now includes it")
                ends_written = f"{trials[low].normalize(EXACT):f}..{trials[high].normalize(EXACT):f}"
                answers.append(Numeric().read_answer(ends_written, exact_case=False) | {"points": points})
    question.wording.item_type, question.wording.key = Numeric.name, {"answers": answers}


def mark_by_hand(question: Question, highest: float | None, item_type: str = ConstructedResponse.name) -> None:
    wording = question.wording
    wording.item_type, wording.max_score = item_type, min(max(round(highest or 1), 1), MAX_SCORE)
    if not wording.rubric and wording.max_score != highest:
        said = "gives no highest score" if highest is None else f"gives a highest score of {highest:g}"
        question.notes.append(f"the file {said}, so it is marked out of {wording.max_score}")


def single_choice(wording: Revision) -> str:
    is_true_false = [(each["id"], each["text"].casefold()) for each in wording.options] == [
        ("A", "true"),
        ("B", "false"),
    ]
    return TrueFalse.name if is_true_false else SingleChoice.name


def _limited(values: Iterable[Typed]) -> list[Typed]:
    if len(distinct := list(dict.fromkeys(values))) > MAX_ANSWERS:
        raise Refusal(f"it names over the limit of {MAX_ANSWERS} answers")
    return distinct


def _whole_points(question: Question, scores: Iterable[float]) -> Callable[[float], int]:
    """Scores here are whole numbers, so fractions are scaled up, all in proportion."""
    distinct = set(scores)
    if not (top := max(distinct, default=0)) > 1e-9:
        raise NoCredit
    if not all(abs(value) < 1e9 for value in distinct):
        raise Refusal("its scores are too large")
    if min(distinct) < 0:
        question.notes.append("the file gives some responses a negative score, which is 0 here")
    shares = [value / top for value in distinct if value > 0]
    step = round(top) if top >= 1 and abs(top - round(top)) < 0.002 * top else 1
    # The second tolerance is for files that write a seventh as 14.29%.
    for tolerance in (1e-6, 1e-3):
        for highest in (*range(step, MAX_SCORE + 1, step), *range(1, MAX_SCORE + 1)):
            if all(abs(share - round(share * highest) / highest) < tolerance for share in shares):
                if abs(highest - top) > 1e-6:
                    question.notes.append(f"scores are whole numbers here, so {top:.4g} at most became {highest}")
                return lambda value: round(max(-999, min(value / top * highest, 999)))
    raise Refusal(f"its scores cannot be scaled to whole numbers up to {MAX_SCORE}")


def _key(best: Picks, points: Mapping[str, int], highest: int, limit: int) -> Key:
    key: Key = {"correct": list(best)}
    if points := {pick: value for pick, value in sorted(points.items()) if value or "|" in pick}:
        key["points"] = points
    if highest != (sum(points.get(pick, 0) for pick in best) if points else 1):
        key["max"] = highest
    return key | ({"limit": limit} if limit else {})


def _pick_points(wording: Revision, best: Picks, score: Callable[[Picks], int]) -> dict[str, int]:
    """What each pick earns alone, or else what it costs beside the best picks."""
    points = {}
    for slot in slots(wording):
        rest = tuple(pick for pick in best if pick not in slot)
        for pick in slot:
            points[pick] = max(score((pick,)), 0) or score(tuple(sorted((*rest, pick)))) - score(rest)
    return points


def _order_points(wanted: Mapping[Picks, int], best: Picks) -> list[dict[str, int]]:
    """Points for each step in its place or for none, with the whole orders that those leave wrong. Shortest first."""
    by_place = {step: wanted.get(only_in_place(best, place), 0) for place, step in enumerate(best)}
    found = []
    for points in (by_place, {}):
        key = _key(best, points, wanted[best], 0)
        orders = {"|".join(order): value for order, value in wanted.items()}
        found.append(points | {order: n for order, n in orders.items() if Ordering().score(key, order) != n})
    return sorted((points for points in found if len(points) <= MAX_ANSWERS), key=len)
