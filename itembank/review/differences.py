"""What changed between two revisions, word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from itembank.item_types import ITEM_TYPES
from itembank.models import Revision

# A number is one word, so that 2.5 becoming 25 cannot be missed. Scripts without spaces go by character.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\d+(?:[.,]\d+)*|[^\W\u3040-\u30ff\u3400-\u9fff]+|\S")
_TOKEN = re.compile(rf"\s+|{_WORD.pattern}")
# Matching takes time in the square of the length. Past this, the commonest words are not used to start a match.
_LONGEST_EXACT = 1000


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


def differences(old: Revision, new: Revision) -> list[tuple[str, list[Piece]]]:
    """The label and pieces of each part that differs."""
    before, after = dict(_parts(old)), dict(_parts(new))
    texts = {label: (before.get(label, ""), after.get(label, "")) for label in after | before}
    return [(label, compare(*pair)) for label, pair in texts.items() if pair[0] != pair[1]]


def compare(old: str, new: str) -> list[Piece]:
    """The same and removed pieces spell `old`; the same and added ones spell `new`."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    matcher = SequenceMatcher(str.isspace, before, after, autojunk=len(after) > _LONGEST_EXACT)
    pieces: list[Piece] = []
    removed = added = ""
    for operation, start, end, new_start, new_end in matcher.get_opcodes():
        text = "".join(before[start:end])
        # A space alone between two changes would break one replaced phrase into several.
        if operation != "equal" or (text.isspace() and (removed or added) and end < len(before)):
            removed, added = removed + text, added + "".join(after[new_start:new_end])
        else:
            pieces += [Piece("removed", removed), Piece("added", added), Piece("same", text)]
            removed = added = ""
    return [piece for piece in [*pieces, Piece("removed", removed), Piece("added", added)] if piece.text]


def _parts(revision: Revision) -> Iterator[tuple[str, str]]:
    item_type = ITEM_TYPES[revision.item_type]
    yield "Type", item_type.title
    yield "Stimulus", revision.stimulus_text
    yield "Question", revision.stem
    for option in revision.options:
        yield f"Option {option['id']}", option["text"]
        yield f"Gap of {option['id']}", option.get("gap", "")
        yield f"Rationale of {option['id']}", option.get("rationale", "")
    yield "Key", item_type.write_key(revision.key) if revision.key else ""
    yield "Unit", revision.unit
    yield "Rubric", "\n".join(f"{level['points']}: {level['text']}" for level in revision.rubric)
    yield "Highest score", str(revision.max_score or "")
    yield "Rationale", revision.rationale
    yield "References", revision.references
