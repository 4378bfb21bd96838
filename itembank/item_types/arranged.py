"""Ordering and matching, in which the order of the options could give the key away."""

import hashlib
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

from itembank.errors import Refusal
from itembank.item_types.base import MAX_OPTIONS, Key
from itembank.item_types.selected import Selected, shown
from itembank.models import Revision

Option = dict[str, Any]


class Ordering(Selected):
    """A response lists every option, first to last.

    In `points`, an option's id earns when it is in its right place, and a whole order such as "C|B|A" earns as it is.
    """

    name = "ordering"
    title = "Ordering"
    instruction = "Put these in order, with the first at the top."

    def arrange(self, revision: Revision, picks: list[str]) -> list[str]:
        if len(set(picks)) < len(picks):
            raise Refusal("an option is placed twice")
        return picks

    def best_response(self, key: Key) -> str:
        return "|".join(key.get("correct", []))

    def score(self, key: Key, response: str) -> int:
        points, highest = key.get("points", {}), self.highest(key)
        if response == self.best_response(key):
            return highest
        placed = (pick for pick, right in zip(response.split("|"), key["correct"], strict=False) if pick == right)
        earned = points[response] if "|" in response and response in points else sum(points.get(p, 0) for p in placed)
        return int(max(0, min(earned, highest)))

    def option_faults(self, revision: Revision) -> Iterator[str]:
        if not 3 <= len(revision.options) <= MAX_OPTIONS:
            yield f"Give from 3 to {MAX_OPTIONS} steps to put in order."
        elif self._gives_away(revision):
            yield "The steps must not be shown or lettered in their right order."

    def key_faults(self, revision: Revision, key: Key) -> Iterator[str]:
        if revision.options and sorted(key["correct"]) != sorted(self.possible_picks(revision)):
            yield "The key must place every step once."
        else:
            yield from super().key_faults(revision, key)

    def _gives_away(self, revision: Revision) -> bool:
        ids = [option["id"] for option in revision.options]
        return len(ids) > 2 and revision.key.get("correct") in (ids, sorted(ids))

    def settle(self, revision: Revision) -> None:
        """Steps that are listed in their right order are shuffled, in the same way each time, and lettered anew."""
        if revision.stem and self._gives_away(revision):
            mixed = sorted(revision.options, key=lambda option: hashlib.sha256(option["text"].encode()).digest())
            if [option["id"] for option in mixed] == revision.key["correct"]:
                mixed.append(mixed.pop(0))
            revision.options = _reletter(revision, mixed, "|")
        super().settle(revision)


class Matching(Selected):
    """Prompts have the ids "1", "2" and so on, and choices have letters. A pick is a pair, such as "1-B"."""

    name = "matching"
    title = "Matching"
    instruction = "Choose the match for each. A choice may be used more than once, or not at all."

    def possible_picks(self, revision: Revision) -> list[str]:
        prompts, choices = sides(revision)
        rows = [prompt["id"] for prompt in prompts] or [str(number + 1) for number in range(MAX_OPTIONS)]
        return [f"{row}-{letter}" for row in rows for letter in [each["id"] for each in choices] or ascii_uppercase]

    def not_a_pick(self, revision: Revision) -> str:
        return "not a prompt's number with a choice's letter, such as 1-B"

    def arrange(self, revision: Revision, picks: list[str]) -> list[str]:
        if len(set(map(_prompt_of, picks))) < len(set(picks)):
            raise Refusal("two choices for one prompt")
        return super().arrange(revision, picks)

    def option_faults(self, revision: Revision) -> Iterator[str]:
        if not all(2 <= len(side) <= MAX_OPTIONS for side in sides(revision)):
            yield f"Give from 2 to {MAX_OPTIONS} prompts, and from 2 to {MAX_OPTIONS} choices."
        elif self._gives_away(revision):
            yield "The choices must not be listed in the order of their prompts."

    def key_faults(self, revision: Revision, key: Key) -> Iterator[str]:
        prompts = sorted(prompt["id"] for prompt in sides(revision)[0])
        if prompts and sorted(map(_prompt_of, key["correct"])) != prompts:
            yield "Give each prompt one right match."
        else:
            yield from super().key_faults(revision, key)

    def _gives_away(self, revision: Revision) -> bool:
        """Alphabetical order tells nothing, even where it happens to be that of the prompts."""
        prompts, choices = sides(revision)
        matches = dict(pick.split("-", 1) for pick in revision.key.get("correct", []))
        used = list(dict.fromkeys(matches.get(prompt["id"]) for prompt in prompts))
        return used == [choice["id"] for choice in choices[: len(used)]] and choices != alphabetical(choices)

    def settle(self, revision: Revision) -> None:
        """Choices that follow their prompts' order are sorted, and lettered anew."""
        if self._gives_away(revision):
            prompts, choices = sides(revision)
            revision.options = prompts + _reletter(revision, alphabetical(choices), "-")
        super().settle(revision)

    def interaction(self, revision: Revision) -> dict[str, Any]:
        prompts, choices = sides(revision)
        return {"instruction": self.instruction, "prompts": shown(prompts), "options": shown(choices)}


def sides(revision: Revision) -> tuple[list[Option], list[Option]]:
    """A matching item's prompts and choices."""
    prompts = [option for option in revision.options if option["id"].isdigit()]
    return prompts, [option for option in revision.options if not option["id"].isdigit()]


def alphabetical(options: list[Option]) -> list[Option]:
    return sorted(options, key=lambda option: option["text"].casefold())


def _prompt_of(pick: str) -> str:
    return pick.partition("-")[0]


def _reletter(revision: Revision, options: list[Option], joiner: str) -> list[Option]:
    """The options lettered from A, with the revision's key changed to suit."""
    letters = {option["id"]: letter for option, letter in zip(options, ascii_uppercase, strict=False)}

    def renamed(pick: str) -> str:
        return joiner.join(letters.get(part, part) for part in pick.split(joiner))

    revision.key = revision.key | {"correct": list(map(renamed, revision.key.get("correct", [])))}
    if "points" in revision.key:
        revision.key["points"] = {renamed(pick): points for pick, points in revision.key["points"].items()}
    return [option | {"id": letters.get(option["id"], option["id"])} for option in options]
