from itembank.models import Revision
from itembank.writing.actions import create_item
from itembank.writing.editing import save_changes, sheet_of

STEM = "Which electrolyte should the nurse check before giving digoxin?"


def choices(*texts, stem=STEM, **fields):
    """An unsaved single-choice revision whose first option is right."""
    texts = texts or ("Potassium", "Sodium", "Chloride")
    options = [{"id": letter, "text": text} for letter, text in zip("ABCDE", texts, strict=False)]
    return Revision(item_type="single-choice", stem=stem, options=options, key={"correct": ["A"]}, **fields)


def draft(actor, bank, *texts, **fields):
    return create_item(actor, bank, choices(*texts, **fields))


def edit(actor, item, **changes):
    item.refresh_from_db()
    assert save_changes(actor, item, changes, sheet_of(actor, item)) == []
    return item.latest
