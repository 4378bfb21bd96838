"""Filling and freezing forms and pools."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.db import transaction
from django.utils import timezone

from itembank.actions.banks import lock
from itembank.actions.parameters import current_versions
from itembank.actors import Actor, Permission
from itembank.errors import Problem, Refusal
from itembank.models import Bank, Form, Item, ItemRole, ParameterVersion, Pool
from itembank.models.content import content_paths
from itembank.models.items import USABLE_STATUSES
from itembank.plain import content_hash
from itembank.review.statuses import follow_use

# Item codes in order, each with its `ItemRole`.
Roles = Mapping[str, str]


@transaction.atomic
def fill(actor: Actor, form: Form, roles: Roles) -> None:
    """Replace a draft form's items with these, at their live revisions and current parameters."""
    actor.require(Permission.ASSEMBLE, form.bank)
    lock(form.bank)
    before = list(form.entries.values_list("revision__item__code", flat=True))
    _store_entries(form, _entries(form.bank, roles, needs_parameters=False, allows_unstable=True))
    actor.record(form.bank, "edit form", form, before={"items": before}, after={"items": list(roles)})


@transaction.atomic
def freeze(actor: Actor, item_set: Form | Pool, roles: Roles, *, reason: str = "") -> None:
    """Fix a saved form or pool for good, with these items. `reason` allows parameters from too few responses."""
    bank = item_set.bank if isinstance(item_set, Form) else item_set.exam.bank
    actor.require(Permission.ASSEMBLE, bank)
    lock(bank)
    name = item_set._meta.verbose_name
    if all(role == ItemRole.PRETEST for role in roles.values()):
        raise Refusal(f"A {name} needs at least one scored item.")
    entries = _entries(bank, roles, needs_parameters=isinstance(item_set, Pool), allows_unstable=bool(reason.strip()))
    _store_entries(item_set, entries)
    item_set.content_hash = hash_entries(item_set)
    item_set.frozen_at = timezone.now()
    item_set.save(update_fields=["content_hash", "frozen_at"])
    after = {"items": len(entries), "content_hash": item_set.content_hash}
    actor.record(bank, f"freeze {name}", item_set, after=after, reason=reason)
    if isinstance(item_set, Form):
        follow_use(actor, bank, item_set)


def hash_entries(item_set: Form | Pool) -> str:
    """A hash of what a form or pool holds. It uses no row ids, so it is the same in any database."""
    names = ("item__code", "number", "item_type", "stimulus_text", "stem", "options", "key", "unit", "rubric")
    revision = (f"revision__{name}" for name in names)
    fields = (*revision, "role", "content_path", "parameters__model", "parameters__values")
    return content_hash(list(item_set.entries.values_list(*fields)))


def _store_entries(item_set: Form | Pool, entries: list[dict[str, Any]]) -> None:
    item_set.refresh_from_db(fields=["frozen_at"])
    name = str(item_set._meta.model_name)
    if item_set.frozen_at:
        raise Refusal(f"The {name} {item_set} is frozen, and cannot change.")
    item_set.entries.all().delete()
    entry: Any = item_set.entries.model
    entry.objects.bulk_create(entry(**{name: item_set}, **fields) for fields in entries)


def _entries(bank: Bank, roles: Roles, *, needs_parameters: bool, allows_unstable: bool) -> list[dict[str, Any]]:
    items = {item.code: item for item in bank.items.filter(code__in=roles).defer("attributes")}
    current = current_versions(bank).filter(revision__item__code__in=roles).only("revision", "model", "responses")
    versions = {version.revision_id: version for version in current}
    thresholds, paths = bank.thresholds, content_paths(bank)

    def faults(item: Item, role: str, version: ParameterVersion | None) -> Iterator[str]:
        if item.blocked_reason:
            yield "is blocked"
        elif item.live_id is None or item.status not in USABLE_STATUSES:
            yield f"is not approved for use (its status is {item.status})"
        elif role != ItemRole.PRETEST and version is None and needs_parameters:
            yield "has no approved parameters"
        elif role != ItemRole.PRETEST and version and version.responses is not None and not allows_unstable:
            needed = thresholds.stable_responses(version.model)
            if version.responses < needed:
                yield f"has parameters from {version.responses} responses, under {needed}; give a reason to use them"

    entries, problems = [], []
    for position, (code, role) in enumerate(roles.items(), 1):
        if (item := items.get(code)) is None:
            problems.append(Problem(f"{code} is not an item in {bank}"))
            continue
        version = versions.get(item.live_id or 0)
        problems += [Problem(f"{code} {fault}") for fault in faults(item, role, version)]
        entries.append(
            {
                "position": position,
                "revision_id": item.live_id,
                "parameters": version,
                "role": role,
                "content_path": paths[item.content_id],
            }
        )
    if problems:
        raise Refusal("Some of the items cannot be used.", problems)
    return entries
