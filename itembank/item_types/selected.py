"""What the types that are answered by picking from options share.

A response is a list of picks joined by `|`. A key is {"correct": [picks]}, and may add `points` for each pick (which
makes the credit partial), `max` (the highest score) and `limit` (the most picks allowed).
Typed, that is `A|C (A=1, B=-1, C=1, max=2)`.
"""

import re
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

from itembank.errors import Refusal
from itembank.item_types.base import MAX_OPTIONS, ItemType, Key
from itembank.models import Revision

_SETTINGS = ("max", "limit")


class Selected(ItemType):
    instruction = ""

    def possible_picks(self, revision: Revision) -> list[str]:
        # An item whose text is held elsewhere may have a key and no list of options.
        return [option["id"] for option in revision.options] or list(ascii_uppercase)

    def arrange(self, revision: Revision, picks: list[str]) -> list[str]:
        """Possible picks in canonical order. Refuses those that cannot go together."""
        return sorted(set(picks))

    def canonical(self, revision: Revision, picks: list[str]) -> str:
        known = {pick.casefold(): pick for pick in self.possible_picks(revision)}
        if not all(pick.casefold() in known for pick in picks):
            raise Refusal(self.not_a_pick(revision))
        return "|".join(self.arrange(revision, [known[pick.casefold()] for pick in picks]))

    def not_a_pick(self, revision: Revision) -> str:
        ids = ", ".join(self.possible_picks(revision))
        return f"not one of the options {ids}" if revision.options else "not an option's letter"

    def read_response(self, revision: Revision, text: str) -> str:
        return self.canonical(revision, re.split(r"[|,;\s]+", text.strip()))

    def read_json(self, revision: Revision, value: Any) -> str:
        if value in (None, "", []):
            return ""
        picks = [value] if isinstance(value, str) else value
        if not isinstance(picks, list) or not all(isinstance(pick, str) for pick in picks):
            raise Refusal("the response must be a list of options' ids")
        response = self.canonical(revision, picks)
        if (limit := self.limit(revision.key)) and len(response.split("|")) > limit:
            raise Refusal(f"at most {limit} of the options may be chosen")
        return response

    def limit(self, key: Key) -> int | None:
        return key.get("limit")

    def highest(self, key: Key) -> int:
        points = key.get("points")
        return int(key.get("max", sum(points.get(pick, 0) for pick in key["correct"]) if points else 1))

    def score(self, key: Key, response: str) -> int:
        picks = response.split("|")
        if len(picks) > (self.limit(key) or len(picks)):
            return 0
        if points := key.get("points"):
            return int(max(0, min(sum(points.get(pick, 0) for pick in picks), self.highest(key))))
        return self.highest(key) if picks == sorted(key["correct"]) else 0

    def max_score(self, revision: Revision) -> int | None:
        return self.highest(revision.key) if revision.key.get("correct") else None

    def read_key(self, revision: Revision, text: str) -> Key:
        correct, _, details = text.strip().removesuffix(")").partition("(")
        key: Key = {"correct": self.read_response(revision, correct).split("|")}
        for detail in filter(str.strip, details.split(",")):
            name, _, number = (part.strip() for part in detail.partition("="))
            if not re.fullmatch(r"[-+]?[0-9]{1,3}", number):
                raise Refusal("points are whole numbers, written as in A|C (A=1, B=-1, C=1)")
            if name.lower() in _SETTINGS:
                key[name.lower()] = int(number)
            else:
                key.setdefault("points", {})[self.read_response(revision, name)] = int(number)
        if fault := next(self.key_faults(revision, key), None):
            raise Refusal(fault[0].lower() + fault[1:-1])
        return key

    def write_key(self, key: Key) -> str:
        details = [*sorted(key.get("points", {}).items()), *((name, key[name]) for name in _SETTINGS if name in key)]
        written = ", ".join(f"{name}={number}" for name, number in details)
        return self.best_response(key) + (f" ({written})" if details else "")

    def best_response(self, key: Key) -> str:
        return "|".join(sorted(key.get("correct", [])))

    def answer_faults(self, revision: Revision) -> Iterator[str]:
        yield from self.option_faults(revision)
        ids = [option["id"] for option in revision.options]
        if len({each.casefold() for each in ids}) < len(ids) or not all(re.fullmatch(r"\w+", each) for each in ids):
            yield "Each option needs an id of its own, made of letters or digits."
        if not all(option["text"].strip() for option in revision.options):
            yield "Fill in or remove each empty row."
        if not revision.key.get("correct"):
            yield "Mark the right answer."
        elif not set(revision.key["correct"]) <= set(self.possible_picks(revision)):
            yield "The key names an option that the item does not have."
        else:
            yield from self.key_faults(revision, revision.key)

    def option_faults(self, revision: Revision) -> Iterator[str]:
        if not 2 <= len(revision.options) <= MAX_OPTIONS:
            yield f"Give from 2 to {MAX_OPTIONS} options."

    def key_faults(self, revision: Revision, key: Key) -> Iterator[str]:
        if not all(isinstance(number, int) for number in [*key.get("points", {}).values(), key.get("max", 1)]):
            yield "Points must be whole numbers."
        elif key.get("limit", MAX_OPTIONS) < len(key["correct"]):
            yield "Candidates must be allowed to choose all of the right options."
        elif not 0 < self.score(key, self.best_response(key)) == self.highest(key):
            yield "The right answer must earn the highest score, and at least one point."

    def interaction(self, revision: Revision) -> dict[str, Any]:
        return {"instruction": self.instruction, "options": shown(revision.options)}


def shown(options: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Options without their rationales."""
    return [{name: option[name] for name in ("id", "text", "gap") if name in option} for option in options]
