from abc import ABC, abstractmethod
from typing import Any

from itembank.models import Revision

Key = dict[str, Any]


class ItemType(ABC):
    """A response is stored as canonical text, so that equal responses are equal strings and are scored once."""

    name: str
    title: str

    @abstractmethod
    def read_response(self, revision: Revision, text: str) -> str:
        """The canonical form of a response as someone typed it. Raises `Refusal` if it is not a possible one."""

    @abstractmethod
    def score(self, key: Key, response: str) -> int:
        """The score of a canonical response."""

    @abstractmethod
    def read_key(self, revision: Revision, text: str) -> Key:
        """A key as someone typed it, in the form that `Revision.key` holds."""

    @abstractmethod
    def write_key(self, key: Key) -> str:
        """The text that `read_key` would read as this key."""
