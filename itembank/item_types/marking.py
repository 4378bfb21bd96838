"""From a raw answer to a score, under any correction to the key."""

from dataclasses import dataclass

from itembank.item_types import ITEM_TYPES
from itembank.item_types.base import Key
from itembank.models import Bank, Remedy, Revision, ScoringRule

RawAnswer = str | int | None


@dataclass(frozen=True)
class Marking:
    revision: Revision
    rule: ScoringRule | None = None

    @property
    def keys(self) -> list[Key]:
        """The keys in force."""
        if self.rule and self.rule.keys:
            return self.rule.keys
        return [self.revision.key] if self.revision.key else []

    @property
    def is_dropped(self) -> bool:
        return self.rule is not None and self.rule.remedy == Remedy.DROP

    @property
    def credits_all(self) -> bool:
        return self.rule is not None and self.rule.remedy == Remedy.CREDIT_ALL

    def score(self, answer: RawAnswer, max_score: int) -> int:
        """An unanswered item scores 0, and a score that was given elsewhere stands."""
        if self.credits_all:
            return max_score
        if not answer:
            return 0
        if isinstance(answer, str):
            return max(ITEM_TYPES[self.revision.item_type].score(key, answer) for key in self.keys or [{}])
        return answer


def rules_in_force(bank: Bank) -> dict[tuple[int, int], ScoringRule]:
    """The newest scoring rule of each `Revision.lineage` that has one."""
    rules = ScoringRule.objects.filter(revision__item__bank=bank).select_related("revision").order_by("pk")
    return {rule.revision.lineage: rule for rule in rules}
