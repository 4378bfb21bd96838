"""A form's booklet and key, each as one HTML page that is ready to print."""

from itertools import groupby
from pathlib import Path
from typing import Any, Literal

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from itembank.actors import Actor, Permission
from itembank.errors import Refusal, name_some
from itembank.item_types import ITEM_TYPES
from itembank.item_types.marking import Marking, rules_in_force
from itembank.models import Form, FormEntry
from itembank.rendering.candidate import candidate_html
from itembank.rendering.markdown import render_markdown
from itembank.rendering.staff import embedded_media

Document = Literal["booklet", "key"]


def print_form(actor: Actor, form: Form, document: Document) -> str:
    """The booklet shows no code, role or key. The key is the one in force, with any correction."""
    actor.require(Permission.ASSEMBLE, form.bank)
    entries = list(form.entries.select_related("revision__item"))
    if not entries:
        raise Refusal(f"{form} has no items to print.")
    context = _booklet(form, entries) if document == "booklet" else {"rows": _key_rows(form, entries)}
    page = render_to_string(f"forms/{document}.html", {"form": form, "count": len(entries), **context})
    actor.record(form.bank, f"print {document}", form)
    return page


def _booklet(form: Form, entries: list[FormEntry]) -> dict[str, Any]:
    """Its parts are runs of items that share a stimulus, or that have none."""
    if held_elsewhere := [entry.revision.item.code for entry in entries if not entry.revision.stem]:
        raise Refusal(f"A booklet cannot be printed, as these items have no text here: {name_some(held_elsewhere)}.")
    media = embedded_media(form.bank)

    def printed(entry: FormEntry) -> dict[str, Any]:
        return {"position": entry.position, "html": candidate_html(entry.revision, media, paper=True, stimulus=False)}

    runs = groupby(entries, key=lambda entry: entry.revision.stimulus_text)
    parts = [{"stimulus": render_markdown(text, media), "entries": list(map(printed, run))} for text, run in runs]
    return {"parts": parts, "item_styles": Path(str(finders.find("items/item.css"))).read_text(encoding="utf-8")}


def _key_rows(form: Form, entries: list[FormEntry]) -> list[dict[str, Any]]:
    rules = rules_in_force(form.bank)
    rows = []
    for entry in entries:
        marking = Marking(entry.revision, rules.get(entry.revision.lineage))
        keys = " or ".join(ITEM_TYPES[entry.revision.item_type].write_key(key) for key in marking.keys)
        rows.append({"entry": entry, "key": keys, "rule": marking.rule})
    return rows
