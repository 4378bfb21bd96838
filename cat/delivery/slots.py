"""An item as a frozen pool or form holds it, and how an answer to it is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cat.delivery.media import ItemView
from itembank.errors import Conflict, Refusal, name_some
from itembank.item_types import ITEM_TYPES
from itembank.item_types.marking import Marking, RawAnswer
from itembank.models import Form, ItemRole, Pool, Revision, ScoringRule
from itembank.models.sittings import OMITTED

# The rule that applies to each `Revision.lineage`.
ScoringRules = Mapping[tuple[int, int], ScoringRule]


@dataclass(frozen=True)
class Answer:
    """A response in the item type's JSON, or a score given elsewhere. With neither, the item is omitted."""

    response: Any = None
    score: int | None = None


@dataclass
class Slot:
    code: str
    marking: Marking
    is_pretest: bool
    content_path: list[str]
    max_score: int

    @property
    def revision(self) -> Revision:
        return self.marking.revision

    @property
    def is_ruled_out(self) -> bool:
        """An answer to it can no longer tell one candidate from another."""
        return self.marking.is_dropped or self.marking.credits_all

    @cached_property
    def view(self) -> ItemView:
        return ItemView(self.code, self.revision)

    def read(self, answer: Answer, *, scored_elsewhere: bool) -> RawAnswer:
        """The answer as it is stored."""
        if answer.score is not None:
            if self.revision.stem and not scored_elsewhere:
                raise Refusal(f"{self.code} is scored here, so send the response and not a score.")
            if not 0 <= answer.score <= self.max_score:
                raise Refusal(f"A score on {self.code} is from 0 to {self.max_score}, not {answer.score}.")
            return answer.score
        if answer.response in (None, "", []):
            return OMITTED
        if not self.revision.key:
            raise Refusal(f"{self.code} is scored elsewhere, so send its score.")
        try:
            return ITEM_TYPES[self.revision.item_type].read_json(self.revision, answer.response)
        except Refusal as refusal:
            raise Refusal(f"That cannot be a response to {self.code}: {refusal}.") from None

    def score(self, answer: RawAnswer) -> int:
        return self.marking.score(answer, self.max_score)


def load_slots(item_set: Pool | Form, rules: ScoringRules) -> dict[int, Slot]:
    """By revision id, in the order of the pool or form."""
    return {
        entry.revision_id: Slot(
            entry.revision.item.code,
            Marking(entry.revision, rules.get(entry.revision.lineage)),
            entry.role == ItemRole.PRETEST,
            entry.content_path,
            entry.revision.max_score or 1,
        )
        for entry in item_set.entries.select_related("revision__item")
    }


def require_markable(slots: Iterable[Slot]) -> None:
    if essays := [slot.code for slot in slots if slot.revision.stem and not slot.revision.key]:
        raise Conflict(f"People must mark {name_some(essays)}, so this test cannot be scored as it is delivered.")
