"""Items answered by choosing options. A response is the options' ids, sorted and joined by `|`."""

import re
from string import ascii_uppercase

from itembank.errors import Refusal
from itembank.item_types.base import ItemType, Key
from itembank.models import Revision


class MultipleResponse(ItemType):
    """Scores 1 when exactly the keyed options are chosen."""

    name = "multiple-response"
    title = "Multiple response"

    def read_response(self, revision: Revision, text: str) -> str:
        # An item whose text is held elsewhere may have a key and no list of options.
        ids = [option["id"] for option in revision.options] or list(ascii_uppercase)
        known = {option_id.casefold(): option_id for option_id in ids}
        chosen = set(re.split(r"[|,;\s]+", text.strip().casefold()))
        if not chosen <= known.keys():
            raise Refusal(f"not one of the options {', '.join(ids)}" if revision.options else "not an option's letter")
        return "|".join(sorted(known[option_id] for option_id in chosen))

    def score(self, key: Key, response: str) -> int:
        return int(response == self.write_key(key))

    def read_key(self, revision: Revision, text: str) -> Key:
        return {"correct": self.read_response(revision, text).split("|")}

    def write_key(self, key: Key) -> str:
        return "|".join(sorted(key["correct"]))


class SingleChoice(MultipleResponse):
    """Has one keyed option. A double mark on an answer sheet is kept, and is wrong."""

    name = "single-choice"
    title = "Single choice"

    def read_key(self, revision: Revision, text: str) -> Key:
        key = super().read_key(revision, text)
        if len(key["correct"]) > 1:
            raise Refusal("a single-choice key is one option")
        return key
