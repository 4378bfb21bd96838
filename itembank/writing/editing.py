"""Saving from the editor, field by field, so that two people never overwrite each other.

The editor sends the fields that its user changed, each with the value that it had before. A field that someone
else has changed since is not saved: it is reported as a clash, for a person to settle.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from django.db import transaction
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from itembank.actors import Actor
from itembank.item_types.base import storable
from itembank.models import Item, Revision
from itembank.models.base import CODE_LENGTH
from itembank.models.items import WORDING
from itembank.validation import validated
from itembank.writing.actions import save_draft, take_up
from itembank.writing.answers import Answer, answer_of, apply_answer
from itembank.writing.details import DETAILS, details_of, set_details, share_passage

MAX_TEXT_LENGTH = 50_000
_TEXTS = ("stimulus_text", "stem", "rationale", "references")

Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH), AfterValidator(storable)]
Code = Annotated[str, Field(max_length=CODE_LENGTH), AfterValidator(storable)]
Value = Annotated[str, Field(max_length=1000), AfterValidator(storable)]
RowId = Annotated[int, Field(ge=1, lt=2**63)]


class Sheet(BaseModel):
    """Everything that the editor can change."""

    model_config = ConfigDict(extra="forbid")

    stimulus_text: Text = ""
    stem: Text = ""
    answer: Answer = Answer()
    rationale: Text = ""
    references: Text = ""
    change: Literal["", "editorial", "substance"] = ""
    code: Code = ""
    content: RowId | None = None
    other_codes: Annotated[list[RowId], Field(max_length=200)] = []
    enemies: Annotated[list[Code], Field(max_length=1000)] = []
    attributes: Annotated[dict[Code, Value], Field(max_length=200)] = {}
    stimulus: Code = ""


def sheet_of(actor: Actor, item: Item) -> dict[str, Any]:
    latest = item.latest
    assert latest is not None
    return {
        **{name: getattr(latest, name) for name in _TEXTS},
        "answer": answer_of(latest).model_dump(),
        "change": "" if latest.submitted else latest.change,
        **details_of(actor, item),
    }


@transaction.atomic
def save_changes(actor: Actor, item: Item, changes: Mapping[str, Any], base: Mapping[str, Any]) -> list[str]:
    """Save each change to a field that still has its value in `base`. Returns the fields that clash."""
    sheet = validated(Sheet, changes, "The changes")
    take_up(actor, item)
    current = sheet_of(actor, item)
    wanted = {name: value for name, value in sheet.model_dump().items() if name in changes and value != current[name]}
    clashes = [name for name in wanted if base.get(name) != current[name]]
    saved = wanted.keys() - clashes
    set_details(actor, item, {name: wanted[name] for name in DETAILS if name in saved})
    if saved - set(DETAILS):
        assert item.latest is not None
        wording = Revision(change=current["change"], **{name: getattr(item.latest, name) for name in WORDING})
        for name in saved & {*_TEXTS, "change"}:
            setattr(wording, name, wanted[name])
        if "answer" in saved:
            apply_answer(sheet.answer, wording, _earlier(item))
        save_draft(actor, item, wording)
    if "stimulus_text" in saved:
        # Joining a passage brings its text, which is no new wording of the passage that was left.
        old_text = wanted["stimulus_text"] if "stimulus" in saved else current["stimulus_text"]
        share_passage(actor, item, old_text, wanted["stimulus_text"])
    return clashes


def _earlier(item: Item) -> Revision | None:
    """The revision whose options' ids are worth keeping."""
    original = item.variant_of.live if item.variant_of else None
    return item.live or item.revisions.filter(submitted=True).order_by("number").last() or original
