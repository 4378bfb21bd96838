"""Items that resemble a draft, among those that its writer may see."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise

from django.utils import timezone

from itembank.actors import Actor
from itembank.finding.text import sharing_words, words_of
from itembank.models import Bank, Item, Revision
from itembank.rendering.markdown import MEDIA_REFERENCE
from itembank.visibility import visible_items

MOST_SIMILAR = 5
LEAST_LIKENESS = 0.35
_COMMON = (
    "a an and are as at be been by for from has have how in is it its of on or should that the these this to was what "
    "when which who will with would following most best"
)
_COMMON_WORDS = frozenset(_COMMON.split())


@dataclass(frozen=True)
class Match:
    item: Item
    # From 0, for no word in common, to 1.
    likeness: float


def similar_items(actor: Actor, item: Item) -> list[Match]:
    """The search index gives a shortlist, which is then ranked by the words and pairs of words in common."""
    assert item.latest is not None
    others = visible_items(actor).filter(bank=item.bank).exclude(pk=item.pk)
    shortlist = Item.objects.filter(pk__in=sharing_words(others, _text(item.latest))).select_related("latest")
    own = _features(item.latest)
    matches = [Match(other, _likeness(own, _features(other.latest))) for other in shortlist if other.latest]
    alike = [match for match in matches if match.likeness >= LEAST_LIKENESS]
    best = sorted(alike, key=lambda match: (-match.likeness, match.item.code))[:MOST_SIMILAR]
    record_glimpses(actor, item.bank, [match.item for match in best])
    return best


def record_glimpses(actor: Actor, bank: Bank, items: list[Item]) -> None:
    """An excerpt is a view too. It is recorded once a day, since hints are redrawn as the writer types."""
    action = "view item excerpt"
    lately = bank.audit_events.filter(
        subject_type="item",
        subject_id__in=[str(item.pk) for item in items],
        actor=actor.name,
        action=action,
        at__gt=timezone.now() - timedelta(days=1),
    )
    recorded = set(lately.values_list("subject_id", flat=True))
    actor.record_each(bank, action, [item for item in items if str(item.pk) not in recorded])


def _parts(revision: Revision) -> list[str]:
    return [revision.stem, *(option["text"] for option in revision.options)]


def _text(revision: Revision) -> str:
    return MEDIA_REFERENCE.sub("", " ".join(_parts(revision)))


def _features(revision: Revision) -> set[object]:
    """All numbers count as one word, so that a sum with other figures in it is still the same sum."""
    features: set[object] = set()
    for part in _parts(revision):
        telling = (word for word in words_of(part.lower()) if word not in _COMMON_WORDS)
        words = ["0" if word.isdigit() else word.removesuffix("s") for word in telling]
        features.update(words, pairwise(words))
    return features


def _likeness(first: set[object], second: set[object]) -> float:
    """Dice's coefficient."""
    return 2 * len(first & second) / max(len(first) + len(second), 1)
