"""Parameter versions to and from `irt.Items`."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from analysis import irt
from itembank.actions.parameters import current_versions
from itembank.models import Bank, Form, ItemRole, ParameterStatus, ParameterVersion, Pool, Revision, Run, ScoringRule
from itembank.plain import content_hash

# A dataclass reads its annotations at once, which would load the mathematics at start-up. An alias waits.
type _Items = irt.Items

_FIELDS = ("revision__item__code", "model", "values", "errors", "correlations", "responses")


@dataclass(frozen=True)
class Parameters:
    """Items, with the id of the version that each one came from."""

    items: _Items
    version_ids: list[int]

    @cached_property
    def input_hash(self) -> str:
        return content_hash([(item.code, item.model, item.values) for item in self.items])


def load_versions(versions: QuerySet[ParameterVersion]) -> Parameters:
    """In the query's order. It must hold each item once."""
    return _from_rows(list(versions.values_list("pk", *_FIELDS)))


def load_current(bank: Bank) -> Parameters:
    """The bank's approved parameters, by item code."""
    return load_versions(current_versions(bank).order_by("revision__item__code"))


def load_current_for(revisions: Iterable[Revision]) -> Parameters:
    """The approved parameters of those of these revisions that have any, in the order given."""
    ids = [revision.pk for revision in revisions]
    current = ParameterVersion.objects.filter(revision__in=ids, status=ParameterStatus.CURRENT)
    found = {row[0]: row[1:] for row in current.values_list("revision", "pk", *_FIELDS)}
    return _from_rows([found[pk] for pk in ids if pk in found])


def corrected_since(**conditions: Any) -> Exists:
    """Holds for a version whose item has had a scoring rule, with these field values, since it was estimated."""
    rules = ScoringRule.objects.filter(
        revision__item=OuterRef("revision__item"),
        revision__generation=OuterRef("revision__generation"),
        created_at__gt=OuterRef("run__created_at"),
        **conditions,
    )
    return Exists(rules)


def load_frozen(item_set: Form | Pool) -> Parameters:
    """The parameters that a form's or pool's scored items were frozen with, in order, for those that had any."""
    entries = item_set.entries.exclude(role=ItemRole.PRETEST).exclude(parameters=None)
    return _from_rows(list(entries.values_list("parameters", *(f"parameters__{field}" for field in _FIELDS))))


def _from_rows(rows: list[tuple[Any, ...]]) -> Parameters:
    return Parameters(irt.Items(irt.Item(*row[1:]) for row in rows), [row[0] for row in rows])


def new_version(
    run: Run, revision_id: int, item: irt.Item, status: str = ParameterStatus.PROPOSED, note: str = ""
) -> ParameterVersion:
    """An unsaved version, for `bulk_create`."""
    return ParameterVersion(
        run=run,
        revision_id=revision_id,
        model=item.model,
        values=dict(item.values),
        errors=finite(item.errors),
        correlations=finite(item.correlations),
        responses=item.responses,
        status=status,
        note=note,
    )


def finite(numbers: Mapping[str, float | None]) -> dict[str, float]:
    return {name: number for name, number in numbers.items() if number is not None and math.isfinite(number)}
