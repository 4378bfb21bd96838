"""The one view of a revision that a candidate gets, for the preview, review, print and delivery alike."""

import re
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from itembank.item_types import ITEM_TYPES
from itembank.item_types.choice import InlineChoice
from itembank.item_types.entry import MAX_ENTRY_LENGTH, Entry
from itembank.item_types.score_only import MAX_ESSAY_LENGTH
from itembank.models import Revision
from itembank.rendering.markdown import MediaUrl, plain_text, render_markdown, render_phrase


def candidate_json(revision: Revision, media_url: MediaUrl, *, name: str = "item") -> dict[str, Any]:
    """The item's parts, each as sanitised HTML, and under `html` the whole with its controls. It holds no key."""
    parts = _parts(revision, media_url)
    return parts | {"html": _whole(parts, name, paper=False)}


def candidate_html(
    revision: Revision, media_url: MediaUrl, *, name: str = "item", paper: bool = False, stimulus: bool = True
) -> SafeString:
    """`name` keeps apart the controls of several items on one page. On `paper` there are no controls."""
    parts = _parts(revision, media_url)
    return _whole(parts if stimulus else parts | {"stimulus": ""}, name, paper=paper)


def _parts(revision: Revision, media_url: MediaUrl) -> dict[str, Any]:
    item_type = ITEM_TYPES[revision.item_type]
    interaction = item_type.interaction(revision)
    for side in interaction.keys() & {"options", "prompts"}:
        interaction[side] = [
            option | {"text": plain_text(option["text"]), "html": render_phrase(option["text"], media_url)}
            for option in interaction[side]
        ]
    has_gaps = isinstance(item_type, InlineChoice | Entry)
    return {
        "type": item_type.name,
        "stimulus": render_markdown(revision.stimulus_text, media_url),
        "stem": render_markdown(revision.stem, media_url, with_gaps=has_gaps),
        **interaction,
    }


def _whole(parts: dict[str, Any], name: str, *, paper: bool) -> SafeString:
    context = parts | {"name": name, "paper": paper, "longest": MAX_ENTRY_LENGTH, "longest_essay": MAX_ESSAY_LENGTH}

    def control(found: re.Match[str]) -> str:
        options = [option for option in parts["options"] if option.get("gap") == found[1]]
        # A drop-down list can show no formula, image or subscript.
        lists_fit = not any("<" in option["html"] for option in options)
        details = {"gap": found[1], "options": options, "lists_fit": lists_fit}
        return render_to_string("items/gap.html", context | details).strip()

    stem, gaps = re.subn(r'<span data-gap="([0-9]+)"></span>', control, parts["stem"])
    return render_to_string("items/candidate.html", context | {"stem": mark_safe(stem), "has_gaps": gaps})
