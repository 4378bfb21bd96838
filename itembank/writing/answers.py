"""An item's options and key as a writer sees them: one list of rows, with no ids to keep in step."""

from string import ascii_uppercase
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator

from itembank.item_types import ITEM_TYPES
from itembank.item_types.arranged import Matching, Ordering, alphabetical, sides
from itembank.item_types.base import MAX_OPTIONS, MAX_SCORE, Key, storable
from itembank.item_types.choice import InlineChoice, MultipleResponse, SingleChoice
from itembank.item_types.entry import Entry, Numeric
from itembank.item_types.score_only import ScoreOnly
from itembank.models import Revision

MAX_ROW_LENGTH = 5000
RowText = Annotated[str, Field(max_length=MAX_ROW_LENGTH), AfterValidator(storable)]
Label = Annotated[str, Field(max_length=40), AfterValidator(storable)]
Count = Annotated[int, Field(ge=1, le=MAX_SCORE)]


class Row(BaseModel):
    """An option, a step, a prompt with its `match`, an accepted answer or a level of a rubric."""

    model_config = ConfigDict(extra="forbid")

    text: RowText = ""
    rationale: RowText = ""
    right: bool = False
    # Empty for the usual number.
    points: Annotated[int, Field(ge=-MAX_SCORE, le=MAX_SCORE)] | None = None
    gap: Annotated[str, Field(pattern=r"^[0-9]{0,2}$")] = ""
    match: RowText = ""
    tolerance: Label = ""
    case_sensitive: bool = False


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    type: str = SingleChoice.name
    rows: Annotated[list[Row], Field(max_length=MAX_OPTIONS)] = []
    partial: bool = False
    max: Count | None = None
    limit: Count | None = None
    unit: Label = ""

    @field_validator("type")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in ITEM_TYPES:
            raise ValueError("not a type of item")
        return name

    def points_of(self, row: Row) -> int:
        return self.usual_points(row) if row.points is None else row.points

    def usual_points(self, row: Row) -> int:
        """A wrong tick costs a point, or ticking everything would earn full credit."""
        if row.right or self.type in (Ordering.name, Matching.name) or isinstance(ITEM_TYPES[self.type], Entry):
            return 1
        return -1 if self.type == MultipleResponse.name else 0


def answer_of(revision: Revision) -> Answer:
    kind, key = ITEM_TYPES[revision.item_type], revision.key
    answer = Answer.model_construct(
        type=kind.name, partial=bool(key.get("points")), max=key.get("max"), limit=key.get("limit"), unit=revision.unit
    )
    if isinstance(kind, ScoreOnly):
        answer.rows = [Row.model_construct(**level) for level in revision.rubric]
        answer.max = None if revision.rubric else revision.max_score
        return answer
    answer.rows = list(map(_accepted_row, key.get("answers", []))) if isinstance(kind, Entry) else _rows(revision)
    for row in answer.rows:
        row.points = None if row.points == answer.usual_points(row) else row.points
    return answer


def _accepted_row(accepted: dict[str, Any]) -> Row:
    tolerance = str(accepted.get("tolerance", "0"))
    return Row.model_construct(
        text=str(accepted.get("value", accepted.get("text"))),
        tolerance="" if tolerance == "0" else tolerance,
        points=accepted["points"],
        case_sensitive=accepted.get("case_sensitive", False),
    )


def _rows(revision: Revision) -> list[Row]:
    options, points = {option["id"]: option for option in revision.options}, revision.key.get("points")
    rows = []
    for pick in _picks(revision):
        first, _, second = pick.partition("-")
        option = options.get(first) or options[second] | {"text": ""}
        rows.append(
            Row.model_construct(
                **{name: option.get(name, "") for name in ("text", "rationale", "gap")},
                match=options.get(second, {}).get("text", ""),
                right=pick in revision.key.get("correct", []),
                points=points.get(pick, 0) if points and first else None,
            )
        )
    return rows


def _picks(revision: Revision) -> list[str]:
    """What each row stands for. A matching row may lack its prompt ("-C") or its choice ("2-")."""
    correct = revision.key.get("correct", [])
    if revision.item_type == Ordering.name and correct:
        return list(correct)
    if revision.item_type != Matching.name:
        return [option["id"] for option in revision.options]
    prompts, choices = sides(revision)
    matches = dict(pick.split("-") for pick in correct)
    spare = [f"-{choice['id']}" for choice in choices if choice["id"] not in matches.values()]
    return [f"{prompt['id']}-{matches.get(prompt['id'], '')}" for prompt in prompts] + spare


def apply_answer(answer: Answer, revision: Revision, earlier: Revision | None) -> None:
    """Set an unsaved revision's type, options and key.

    If the rows are as many as the `earlier` revision's they take its ids, so that an editorial change leaves
    the responses already given with the same meaning.
    """
    kind = ITEM_TYPES[answer.type]
    revision.item_type, revision.options, revision.key, revision.rubric = kind.name, [], {}, []
    revision.unit = answer.unit if isinstance(kind, Numeric) else ""
    revision.max_score = answer.max
    if isinstance(kind, ScoreOnly):
        revision.rubric = [{"points": row.points or 0, "text": row.text} for row in answer.rows]
    elif isinstance(kind, Entry):
        revision.key = {"answers": [_accepted(answer, row) for row in answer.rows]}
    else:
        if earlier and (earlier.item_type != kind.name or not _has_same_shape(answer, earlier)):
            earlier = None
        picks = _picks(earlier) if earlier else _new_picks(answer)
        revision.options = _options(answer, picks, earlier)
        revision.key = _key(answer, picks, earlier)


def _accepted(answer: Answer, row: Row) -> dict[str, Any]:
    if answer.type == Numeric.name:
        return {"value": row.text, "tolerance": row.tolerance or "0", "points": answer.points_of(row)}
    return {"text": row.text, "points": answer.points_of(row)} | (
        {"case_sensitive": True} if row.case_sensitive else {}
    )


def _has_same_shape(answer: Answer, earlier: Revision) -> bool:
    def shape(rows: list[Row]) -> list[object]:
        matches = [row.match.strip() for row in rows]
        return [(_is_spare(row), bool(row.match.strip()), matches.index(row.match.strip())) for row in rows]

    rows = _rows(earlier)
    return shape(rows) == shape(answer.rows) if answer.type == Matching.name else len(rows) == len(answer.rows)


def _is_spare(row: Row) -> bool:
    """A choice that matches no prompt."""
    return bool(row.match.strip()) and not row.text.strip()


def _new_picks(answer: Answer) -> list[str]:
    if answer.type != Matching.name:
        return list(ascii_uppercase[: len(answer.rows)])
    texts = dict.fromkeys(row.match.strip() for row in answer.rows if row.match.strip())
    choices = alphabetical([{"text": text} for text in texts])
    letters = {choice["text"]: letter for choice, letter in zip(choices, ascii_uppercase, strict=False)}
    numbers = iter(range(1, MAX_OPTIONS + 1))
    return [f"{'' if _is_spare(row) else next(numbers)}-{letters.get(row.match.strip(), '')}" for row in answer.rows]


def _options(answer: Answer, picks: list[str], earlier: Revision | None) -> list[dict[str, str]]:
    options = {}
    for pick, row in zip(picks, answer.rows, strict=True):
        first, _, second = pick.partition("-")
        extras = {"rationale": row.rationale, "gap": (row.gap or "1") if answer.type == InlineChoice.name else ""}
        options[first] = {"id": first, "text": row.text}
        options.setdefault(second, {"id": second, "text": row.match.strip()})
        options[first or second] |= {name: text for name, text in extras.items() if text}
    ids = sorted(filter(None, options), key=lambda each: (not each.isdigit(), len(each), each))
    return [options[each] for each in ([option["id"] for option in earlier.options] if earlier else ids)]


def _key(answer: Answer, picks: list[str], earlier: Revision | None) -> Key:
    rows = {pick: row for pick, row in zip(picks, answer.rows, strict=True) if all(pick.split("-"))}
    is_arranged = answer.type in (Ordering.name, Matching.name)
    correct = [pick for pick, row in rows.items() if row.right or is_arranged]
    key: Key = {"correct": correct if answer.type == Ordering.name else sorted(correct)}
    if answer.partial:
        # An imported key may give points for a wrong pair or for a whole other order, which have no row.
        points = (earlier.key.get("points", {}) if earlier else {}) | {
            pick: answer.points_of(row) for pick, row in rows.items()
        }
        key["points"] = {pick: number for pick, number in points.items() if number}
    limit = answer.limit if answer.type == MultipleResponse.name else None
    return key | {name: number for name, number in (("max", answer.max), ("limit", limit)) if number}
