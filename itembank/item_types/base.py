import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from itembank.errors import Refusal
from itembank.models import Revision

Key = dict[str, Any]
MAX_SCORE = 100
MAX_OPTIONS = 26


class ItemType(ABC):
    """A response is stored as canonical text, so that equal responses are equal strings and are scored once."""

    name: str
    title: str
    # False where people give the scores, which are then imported.
    has_key = True

    @abstractmethod
    def read_response(self, revision: Revision, text: str) -> str:
        """The canonical form of a response as someone typed it. Raises `Refusal` if it is not a possible one."""

    @abstractmethod
    def read_json(self, revision: Revision, value: Any) -> str:
        """The canonical form of a response sent as JSON, which is empty if nothing was answered. May refuse too."""

    @abstractmethod
    def score(self, key: Key, response: str) -> int:
        """The score of a canonical response."""

    @abstractmethod
    def read_key(self, revision: Revision, text: str) -> Key:
        """A key as someone typed it, in the form that `Revision.key` holds."""

    @abstractmethod
    def write_key(self, key: Key) -> str:
        """The text that `read_key` would read as this key."""

    @abstractmethod
    def max_score(self, revision: Revision) -> int | None:
        """The highest score that the revision can give, if that is known yet."""

    @abstractmethod
    def answer_faults(self, revision: Revision) -> Iterator[str]:
        """What is missing from or wrong with the options and the key."""

    def faults(self, revision: Revision) -> list[str]:
        """What keeps a revision with text from being complete, in a writer's words."""
        faults = [] if revision.stem.strip() else ["Write the question."]
        faults += self.answer_faults(revision)
        if not faults and not 1 <= (self.max_score(revision) or 0) <= MAX_SCORE:
            faults.append(f"The best answer must earn from 1 to {MAX_SCORE} points.")
        return faults

    def settle(self, revision: Revision) -> None:
        """Fill in what follows from an unsaved revision's options and key."""
        revision.max_score = max(self.max_score(revision) or 0, 0) or None

    def interaction(self, revision: Revision) -> dict[str, Any]:
        """What a candidate may know of how to answer. Each `text` is Markdown."""
        return {"instruction": "", "options": []}


def one_text(value: Any, what: str) -> str:
    """The text in a JSON response, which may come alone or as a list of one."""
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else None
    if isinstance(value, bool) or not isinstance(value, str | int | float | None):
        raise Refusal(f"the response must be {what}")
    return storable("" if value is None else str(value).strip())


def storable(text: str) -> str:
    if re.search(r"[\x00\ud800-\udfff]", text):
        raise Refusal("the text holds a character that cannot be stored")
    return text
