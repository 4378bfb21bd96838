"""Items that people or other systems mark, so that only their scores arrive."""

from collections.abc import Iterator
from typing import Any

from itembank.errors import Refusal
from itembank.item_types.base import ItemType, Key, one_text
from itembank.models import Revision

MAX_ESSAY_LENGTH = 20_000


class ScoreOnly(ItemType):
    name = "score-only"
    title = "Scored elsewhere"
    has_key = False

    def read_response(self, revision: Revision, text: str) -> str:
        raise Refusal("not a score, and the item has no key to score it by; import its key with import_items")

    def read_json(self, revision: Revision, value: Any) -> str:
        raise Refusal("the item is scored elsewhere, so send its score")

    def score(self, key: Key, response: str) -> int:
        raise Refusal("an item that is scored elsewhere has no responses to score")

    def read_key(self, revision: Revision, text: str) -> Key:
        raise Refusal("an item that is scored elsewhere has no key")

    def write_key(self, key: Key) -> str:
        return ""

    def max_score(self, revision: Revision) -> int | None:
        return revision.max_score

    def answer_faults(self, revision: Revision) -> Iterator[str]:
        if self.max_score(revision) is None:
            yield "Say what each score is given for."


class ConstructedResponse(ScoreOnly):
    """Markers apply `Revision.rubric`. With no rubric, `max_score` stands as it was declared."""

    name = "constructed-response"
    title = "Constructed response"

    def read_response(self, revision: Revision, text: str) -> str:
        raise Refusal("not a score; a constructed response is marked by people, so import the score that they gave")

    def read_json(self, revision: Revision, value: Any) -> str:
        text = one_text(value, "text")
        if len(text) > MAX_ESSAY_LENGTH:
            raise Refusal(f"longer than {MAX_ESSAY_LENGTH:,} characters")
        return text

    def max_score(self, revision: Revision) -> int | None:
        return max((level["points"] for level in revision.rubric), default=revision.max_score)

    def answer_faults(self, revision: Revision) -> Iterator[str]:
        yield from super().answer_faults(revision)
        if not all(level["text"].strip() for level in revision.rubric):
            yield "Describe each level of the rubric."
        if len({level["points"] for level in revision.rubric}) < len(revision.rubric):
            yield "Give each level of the rubric a score of its own."
