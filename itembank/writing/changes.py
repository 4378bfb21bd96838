"""Whether a draft is ready, and whether it is the same item in substance as the one in use."""

from collections.abc import Iterator

from django.db.models import Max

from itembank.item_types import ITEM_TYPES
from itembank.item_types.arranged import Matching, Ordering
from itembank.models import Item, ParameterStatus, Revision
from itembank.models.items import Change
from itembank.rendering.markdown import image_faults, media_names


def baseline(item: Item) -> Revision | None:
    """The revision whose responses and parameters an editorial change keeps."""
    if item.live_id:
        return item.live
    return item.revisions.filter(parameter_versions__status=ParameterStatus.CURRENT).order_by("number").last()


def changes_of_substance(old: Revision, new: Revision) -> list[str]:
    """The differences that nobody may call editorial, since earlier responses would then mean something else."""

    def differences() -> Iterator[str]:
        if old.max_score not in (None, new.max_score):
            yield "the highest score"
        if (old.key or old.stem) and old.item_type != new.item_type:
            yield "the type"
        elif old.options and sorted(_places(old).values()) != sorted(_places(new).values()):
            yield "the number of options"
        elif any(_places(old).get(text, place) != place for text, place in _places(new).items()):
            yield "the key" if old.item_type in (Ordering.name, Matching.name) else "the order of the options"
        elif old.key and _scoring(old) != _scoring(new):
            yield "the key"

    return list(differences())


def _places(revision: Revision) -> dict[tuple[str, int], str]:
    """Each option's id, by its text and how many options before it have that text."""
    texts = [option["text"] for option in revision.options]
    return {(text, texts[:index].count(text)): revision.options[index]["id"] for index, text in enumerate(texts)}


def _scoring(revision: Revision) -> str:
    points = {pick: number for pick, number in revision.key.get("points", {}).items() if number}
    return ITEM_TYPES[revision.item_type].write_key(revision.key | {"points": points})


def draft_faults(draft: Revision) -> list[str]:
    """Why a draft cannot be submitted yet."""
    faults = [*ITEM_TYPES[draft.item_type].faults(draft), *image_faults(draft.texts)]
    if (names := media_names(draft.texts)) and draft.item.bank.media.filter(name__in=names).count() < len(names):
        faults.append("An image is not in this bank. Remove it, and upload it again.")
    in_use = baseline(draft.item)
    if in_use and in_use != draft and not draft.change and not changes_of_substance(in_use, draft):
        faults.append("Say whether the change is editorial or of substance.")
    return faults


def settle_generation(draft: Revision) -> None:
    """Set, without saving, the generation that a draft is to be frozen in.

    Until then it has one of its own, so that no calibration can give it parameters while it may still change.
    """
    in_use = baseline(draft.item)
    if in_use is None or in_use == draft:
        return
    if draft.change == Change.EDITORIAL and not changes_of_substance(in_use, draft):
        draft.generation = in_use.generation
    else:
        draft.change = Change.SUBSTANCE


def fresh_generation(item: Item) -> int:
    newest = item.revisions.aggregate(newest=Max("generation", default=1))["newest"]
    return int(newest + 1 if baseline(item) else newest)
