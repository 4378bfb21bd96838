from itembank.errors import Refusal
from itembank.item_types.base import ItemType, Key
from itembank.models import Revision


class ScoreOnly(ItemType):
    """An item that is marked elsewhere, so that only its scores arrive."""

    name = "score-only"
    title = "Scored elsewhere"

    def read_response(self, revision: Revision, text: str) -> str:
        raise Refusal("not a score, and the item has no key to score it by; import its key with import_items")

    def score(self, key: Key, response: str) -> int:
        raise Refusal("an item that is scored elsewhere has no responses to score")

    def read_key(self, revision: Revision, text: str) -> Key:
        raise Refusal("an item that is scored elsewhere has no key")

    def write_key(self, key: Key) -> str:
        return ""
