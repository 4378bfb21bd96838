"""What writers and reviewers see beside the candidate's view."""

from base64 import b64encode
from collections.abc import Sequence

from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString

from itembank.item_types import ITEM_TYPES
from itembank.item_types.base import Key
from itembank.models import Bank, Item, Revision
from itembank.models.media import Media
from itembank.rendering.markdown import MediaUrl, render_markdown, render_phrase


def site_media(item: Item) -> MediaUrl:
    """Addresses that serve an item's images to those who may see the item."""
    return lambda name: reverse("admin:item_image", args=[item.pk, name])


def embedded_media(bank: Bank) -> MediaUrl:
    """Addresses that hold the image itself, for a file that must stand alone."""

    def address(name: str) -> str:
        media = Media.objects.filter(bank=bank, name=name).first()
        return f"data:{media.content_type};base64,{b64encode(media.path.read_bytes()).decode()}" if media else ""

    return address


def key_html(revision: Revision, media_url: MediaUrl, keys: Sequence[Key] | None = None) -> SafeString:
    """The key, rubric, rationales and references. `keys` are those in force, if a correction has replaced its own."""
    item_type = ITEM_TYPES[revision.item_type]
    keys = [key for key in ([revision.key] if keys is None else keys) if key]
    texts = {option["id"]: render_phrase(option["text"], media_url) for option in revision.options}
    picks = [pick for key in keys for pick in key.get("correct", [])]
    context = {
        "type": item_type,
        "max_score": revision.max_score,
        "keys": " or ".join(map(item_type.write_key, keys)),
        "right": [[(part, texts.get(part, "")) for part in pick.split("-")] for pick in picks if any(texts.values())],
        "reasons": [
            (option["id"], render_phrase(option["rationale"], media_url))
            for option in revision.options
            if option.get("rationale")
        ],
        "rubric": [(level["points"], render_phrase(level["text"], media_url)) for level in revision.rubric],
        "rationale": render_markdown(revision.rationale, media_url),
        "references": render_markdown(revision.references, media_url),
    }
    return render_to_string("items/key.html", context)
