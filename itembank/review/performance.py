"""How an item did with candidates, in words that need no statistics."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import F, Max

from itembank.models import Item, ItemStatistics
from itembank.reports.description import Tone
from itembank.thresholds import Thresholds

FEWEST_RESPONSES = 30
GOOD_DISCRIMINATION = 0.3
# By this share of candidates or fewer, a wrong option is doing no work.
RARELY_CHOSEN = 0.02


@dataclass(frozen=True)
class Performance:
    headline: str
    tone: Tone
    words: str


def performances(items: Iterable[Item]) -> dict[int, Performance]:
    """By item id, from the newest analysis of each item as it now is. An item with none is left out."""
    current = ItemStatistics.objects.filter(
        revision__item__in=[item.pk for item in items],
        revision__generation=F("revision__item__live__generation"),
        p__isnull=False,
    )
    newest = current.values("revision__item").annotate(newest=Max("pk")).values("newest")
    return {
        each.revision.item_id: describe(each, each.revision.item.bank.thresholds)
        for each in ItemStatistics.objects.filter(pk__in=newest).select_related("revision__item__bank")
    }


def describe(statistics: ItemStatistics, limits: Thresholds) -> Performance:
    count, p = statistics.responses, statistics.p
    if count < FEWEST_RESPONSES or p is None:
        return Performance("Too early to say", "neutral", f"It needs more candidates than the {count} so far.")
    if (statistics.revision.max_score or 1) > 1:
        opening = f"On average, {count:,} candidates earned {p:.0%} of its points."
    else:
        opening = f"Of {count:,} candidates, {p:.0%} got it right."
    findings = list(_findings(statistics, p, limits))
    worst = next((each for tone in ("bad", "caution") for each in findings if each.tone == tone), None)
    words = " ".join([opening, *(each.words for each in findings), *_unused_options(statistics)])
    return Performance(worst.headline, worst.tone, words) if worst else Performance("Works well", "good", words)


def _findings(statistics: ItemStatistics, p: float, limits: Thresholds) -> Iterator[Performance]:
    kinds, correlation = statistics.details.get("flag_kinds", []), statistics.corrected_point_biserial
    if rival := statistics.details.get("suggested_key"):
        words = f"Stronger candidates preferred {rival} to the key, so it may also be right, or the key wrong."
        yield Performance("Check the key", "bad", words)
    if p < limits.min_p:
        yield Performance("Very hard", "caution", "That is harder than this bank aims for.")
    elif p > limits.max_p:
        yield Performance("Very easy", "caution", "That is easier than this bank aims for.")
    if "negative-discrimination" in kinds:
        yield Performance("Misleads", "bad", "Weaker candidates did better on it than stronger ones.")
    elif "low-discrimination" in kinds:
        yield Performance("Tells little", "caution", "Stronger candidates did little better on it than weaker ones.")
    elif correlation is not None and correlation >= limits.min_point_biserial:
        how = "clearly " if correlation >= GOOD_DISCRIMINATION else ""
        yield Performance("Works well", "good", f"Stronger candidates did {how}better on it than weaker ones.")
    if any(kind.endswith("dif") for kind in kinds):
        words = "It was harder for one group of candidates than for another of the same ability."
        yield Performance("Check its fairness", "bad" if "large-dif" in kinds else "caution", words)
    if "misfit" in kinds:
        yield Performance("Erratic", "caution", "Who got it right was harder to predict than for other items.")
    if "dependence" in kinds:
        yield Performance("Overlaps", "caution", "Answers to it follow those to another item; one may give a clue.")


def _unused_options(statistics: ItemStatistics) -> list[str]:
    ids = {option["id"] for option in statistics.revision.options}
    unused = [
        each["option"]
        for each in statistics.details.get("options", [])
        if each["option"] in ids and not each["keyed"] and each["proportion"] <= RARELY_CHOSEN
    ]
    return [f"Hardly anyone chose {' or '.join(unused)}."] if unused else []
