"""A form's booklet and key, each as one HTML page that is ready to print."""

from itertools import groupby
from typing import Any, Literal

from django.template.loader import render_to_string

from itembank.actors import Actor, Permission
from itembank.errors import Refusal, name_some
from itembank.item_types import ITEM_TYPES
from itembank.item_types.marking import Marking, rules_in_force
from itembank.models import Form, FormEntry

Document = Literal["booklet", "key"]


def print_form(actor: Actor, form: Form, document: Document) -> str:
    """The booklet shows no code, role or key. The key is the one in force, with any correction."""
    actor.require(Permission.ASSEMBLE, form.bank)
    entries = list(form.entries.select_related("revision__item__stimulus"))
    if not entries:
        raise Refusal(f"{form} has no items to print.")
    context = {"parts": _parts(entries)} if document == "booklet" else {"rows": _key_rows(form, entries)}
    page = render_to_string(f"forms/{document}.html", {"form": form, "count": len(entries), **context})
    actor.record(form.bank, f"print {document}", form)
    return page


def _parts(entries: list[FormEntry]) -> list[dict[str, Any]]:
    """Runs of items that share a stimulus, or that have none."""
    if held_elsewhere := [entry.revision.item.code for entry in entries if not entry.revision.stem]:
        raise Refusal(f"A booklet cannot be printed, as these items have no text here: {name_some(held_elsewhere)}.")
    runs = groupby(entries, key=lambda entry: entry.revision.item.stimulus)
    return [{"stimulus": stimulus, "entries": list(run)} for stimulus, run in runs]


def _key_rows(form: Form, entries: list[FormEntry]) -> list[dict[str, Any]]:
    rules = rules_in_force(form.bank)
    rows = []
    for entry in entries:
        marking = Marking(entry.revision, rules.get(entry.revision.lineage))
        keys = " or ".join(ITEM_TYPES[entry.revision.item_type].write_key(key) for key in marking.keys)
        rows.append({"entry": entry, "key": keys, "rule": marking.rule})
    return rows
