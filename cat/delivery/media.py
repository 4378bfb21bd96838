"""An item as it goes out, with its images behind signed links that soon expire."""

import secrets
from time import time
from typing import Any

from django.core import signing
from django.urls import reverse
from pydantic_core import from_json, to_json

from itembank.errors import Forbidden
from itembank.models import Revision
from itembank.models.media import Media
from itembank.rendering.candidate import candidate_json
from itembank.rendering.markdown import media_names

LINK_SECONDS = 600
# Stands for a link's signed part while an item's rendering is kept. No writer can guess it.
_BLANK = f"/{secrets.token_hex(16)}/"


class ItemView:
    """Rendered once, and signed for each reply."""

    def __init__(self, code: str, revision: Revision) -> None:
        self._revision_id = revision.pk
        content = candidate_json(revision, lambda name: _BLANK + name) if revision.stem else {}
        self._json = to_json({"code": code, "held_elsewhere": not revision.stem, **content}).decode()

    def signed(self, site: str, first_shown: float) -> dict[str, Any]:
        """Links date from the first showing while that is recent, so that a repeated request gets the same reply."""
        if _BLANK not in self._json:
            return from_json(self._json)
        issued = first_shown if abs(time() - first_shown) < LINK_SECONDS / 2 else time()
        grant = _signer().sign(f"{self._revision_id}.{issued + LINK_SECONDS:.0f}")
        folder = reverse("item_media", args=[grant, "-"]).removesuffix("-")
        return from_json(self._json.replace(_BLANK, site + folder))


def granted_image(grant: str, name: str) -> Media:
    """The image, if the link is genuine, still good, and for an item that shows it."""
    try:
        revision_id, expires = map(int, _signer().unsign(grant).split("."))
    except signing.BadSignature:
        raise Forbidden("The link is not valid.") from None
    if time() > expires:
        raise Forbidden("The link has expired. Read the sitting again for a new one.")
    revision = Revision.objects.select_related("item").get(pk=revision_id)
    images = Media.objects.filter(bank=revision.item.bank_id, name__in=media_names(revision.shown_texts))
    if (image := images.filter(name=name).first()) is None:
        raise Forbidden("The link is not valid.")
    return image


def _signer() -> signing.Signer:
    return signing.Signer(salt="item media")
