"""The editor. The sample item is the writer's, and is tried by every other role."""

from itembank.actors import Actor
from itembank.models import Revision
from itembank.writing.actions import create_item, upload_image
from tests.itembank.admin.table import BUILDERS, VIEWERS, WRITER, Expect, marked, person

DRAWING = b'<svg xmlns="http://www.w3.org/2000/svg"/>'
WRITERS = {WRITER, *BUILDERS}


def add_rows(bank):
    writer, text = Actor(person(bank, WRITER)), marked(bank)
    wording = Revision(
        item_type="single-choice",
        stem=f"{text} ![{text}]({upload_image(writer, bank, DRAWING).reference})",
        options=[{"id": letter, "text": text, "rationale": text} for letter in "AB"],
        key={"correct": ["A"]},
        **dict.fromkeys(["stimulus_text", "rationale", "references"], text),
    )
    item = create_item(writer, bank, wording, f"draft-{text}")
    bank.items.filter(pk=item.pk).update(attributes={text: text})


def the_draft(bank):
    return {"pk": bank.items.get(code=f"draft-{marked(bank)}").pk}


PAGES = {
    **dict.fromkeys(["write_item", "new_item", "find_items", "find_passages", "upload_image"], Expect(WRITERS)),
    **dict.fromkeys(
        ["edit_item", "save_item", "try_item", "similar_items", "clone_item", "discard_draft"],
        Expect(WRITERS, the_draft),
    ),
    "item_image": Expect({WRITER, *VIEWERS}, lambda bank: the_draft(bank) | {"name": bank.media.earliest("pk").name}),
}
