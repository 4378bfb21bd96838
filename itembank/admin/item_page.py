"""The parts of an item's page."""

from collections.abc import Iterator
from typing import Any

from django.http import Http404, HttpRequest
from django.template.loader import render_to_string

from itembank.actors import Actor
from itembank.admin.extensions import Content
from itembank.admin.pages import link_to, page_url
from itembank.item_types import ITEM_TYPES
from itembank.item_types.marking import Marking
from itembank.models import Form, FormEntry, Item, Pool, PoolEntry, Revision, ScoringRule
from itembank.models.reviews import ReviewTask, TaskState
from itembank.rendering.candidate import candidate_html
from itembank.rendering.staff import key_html, site_media
from itembank.reports.description import Link, Table, Text


def wording(request: HttpRequest, item: Item) -> Iterator[Content]:
    """The text and key of the revision asked for, or of the latest. Seeing either is audited."""
    revisions = {str(revision.number): revision for revision in item.revisions.all()}
    revision = revisions.get(request.GET["revision"]) if "revision" in request.GET else item.latest
    if revision is None:
        raise Http404
    if not (revision.stem or revision.key or revision.rationale):
        yield Text("This item's text is held elsewhere.")
        return
    actor = Actor.of(request)
    actor.record(item.bank, "view item", item, after={"revision": revision.number})
    rules = ScoringRule.objects.filter(revision__item=item, revision__generation=revision.generation).order_by("pk")
    marking, item_type = Marking(revision, rules.last()), ITEM_TYPES[revision.item_type]
    unanswered = ReviewTask.objects.filter(review__item=item, state=TaskState.DUE, key_seen=False)
    hides_key, media = unanswered.filter(reviewer=actor.user).exists(), site_media(item)
    context = {
        "revision": revision,
        "type": item_type.title,
        "question": revision.stem and candidate_html(revision, media),
        "key": "The key appears once you have tried the item in your review."
        if hides_key
        else key_html(revision, media, marking.keys),
    }
    yield render_to_string("pages/wording.html", context)
    if marking.rule and not hides_key:
        rows = [
            (
                rule.created_at,
                rule.get_remedy_display(),
                " or ".join(map(item_type.write_key, rule.keys)),
                rule.reason,
                rule.made_by,
            )
            for rule in rules
        ]
        note = f"The last applies. The key as written was {item_type.write_key(revision.key)}." if revision.key else ""
        yield Table("Corrections to the key", ["Made (UTC)", "Remedy", "Key", "Reason", "By"], rows, note)


def _kind(holder: Form | Pool) -> str:
    if isinstance(holder, Pool):
        return f"{'Active pool' if holder.is_active else 'Pool'} of {holder.exam}"
    return "Form" if holder.frozen_at else "Draft form"


def holders(item: Item) -> list[Table]:
    on_forms = FormEntry.objects.filter(revision__item=item).select_related("form", "revision")
    in_pools = PoolEntry.objects.filter(revision__item=item).select_related("pool__exam", "revision")
    held: list[tuple[Any, Any]] = [*((each.form, each) for each in on_forms), *((each.pool, each) for each in in_pools)]
    rows = [
        (link_to(holder), _kind(holder), entry.get_role_display(), entry.revision.number, holder.frozen_at)
        for holder, entry in held
    ]
    return [Table("Forms and pools", ["Name", "Kind", "Role", "Revision", "Frozen (UTC)"], rows)] if rows else []


def revision_table(item: Item) -> Table:
    def row(revision: Revision) -> tuple[Any, ...]:
        link = Link(f"Revision {revision.number}", f"{page_url(item)}?revision={revision.number}")
        return link, revision.generation, revision.pk == item.live_id, revision.author, revision.created_at

    rows = list(map(row, item.revisions.select_related("author").order_by("-number")))
    note = "Revisions of one generation differ only editorially, and share responses and parameters."
    return Table("", ["Revision", "Generation", "Live", "Author", "Made (UTC)"], rows, note)
