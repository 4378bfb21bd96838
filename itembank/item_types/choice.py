"""Items answered by choosing options. A response is the options' ids, sorted and joined by `|`."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from itembank.errors import Refusal
from itembank.item_types.base import MAX_OPTIONS, Key
from itembank.item_types.selected import Selected
from itembank.models import Revision
from itembank.rendering.markdown import gaps


class MultipleResponse(Selected):
    name = "multiple-response"
    title = "Multiple response"

    def interaction(self, revision: Revision) -> dict[str, Any]:
        limit = self.limit(revision.key)
        instruction = f"Choose up to {limit}." if limit else "Choose all that apply."
        return super().interaction(revision) | {"instruction": instruction, "limit": limit}


class SingleChoice(Selected):
    """Has one keyed option. A double mark on an answer sheet is kept, and is wrong."""

    name = "single-choice"
    title = "Single choice"

    def limit(self, key: Key) -> int:
        return 1

    def key_faults(self, revision: Revision, key: Key) -> Iterator[str]:
        if len(key["correct"]) > 1:
            yield "A single-choice key is one option."
        elif max(key.get("points", {}).values(), default=0) > self.highest(key):
            yield "No option may earn more than the right one."
        else:
            yield from super().key_faults(revision, key)


class TrueFalse(SingleChoice):
    """A is true and B is false."""

    name = "true-false"
    title = "True or false"
    _WORDS = {"true": "A", "t": "A", "false": "B", "f": "B"}

    def possible_picks(self, revision: Revision) -> list[str]:
        return ["A", "B"]

    def canonical(self, revision: Revision, picks: list[str]) -> str:
        return super().canonical(revision, [self._WORDS.get(pick.lower(), pick) for pick in picks])

    def not_a_pick(self, revision: Revision) -> str:
        return "not true (A) or false (B)"

    def read_json(self, revision: Revision, value: Any) -> str:
        return super().read_json(revision, str(value) if isinstance(value, bool) else value)

    def option_faults(self, revision: Revision) -> Iterator[str]:
        if [option["id"] for option in revision.options] != ["A", "B"]:
            yield "A true-or-false item has two options: A for true and B for false."

    def settle(self, revision: Revision) -> None:
        if revision.stem and not revision.options:
            revision.options = [{"id": "A", "text": "True"}, {"id": "B", "text": "False"}]
        super().settle(revision)


class InlineChoice(Selected):
    """The stem has gaps, written [[1]], [[2]] and so on. Each option names its `gap`, such as "1"."""

    name = "inline-choice"
    title = "Inline choice"

    def arrange(self, revision: Revision, picks: list[str]) -> list[str]:
        if max(_picks_by_gap(revision, picks).values(), default=0) > 1:
            raise Refusal("two options for one gap")
        return super().arrange(revision, picks)

    def option_faults(self, revision: Revision) -> Iterator[str]:
        in_stem = Counter(gaps(revision.stem))
        counts = Counter(option.get("gap", "") for option in revision.options)
        if not in_stem and not counts:
            yield "Put a gap in the question, such as [[1]]."
        for gap in sorted(in_stem | counts):
            if in_stem[gap] != 1:
                yield f"Put [[{gap}]] in the question once, where that list belongs."
            if counts[gap] < 2:
                yield f"Give at least two options for gap {gap}."
        if len(revision.options) > MAX_OPTIONS:
            yield f"Give at most {MAX_OPTIONS} options in all."

    def key_faults(self, revision: Revision, key: Key) -> Iterator[str]:
        keyed = _picks_by_gap(revision, key["correct"])
        if any(keyed[option["gap"]] != 1 for option in revision.options if "gap" in option):
            yield "Mark one right option for each gap."
        else:
            yield from super().key_faults(revision, key)


def _picks_by_gap(revision: Revision, picks: list[str]) -> Counter[str]:
    return Counter(option["gap"] for option in revision.options if "gap" in option and option["id"] in picks)
