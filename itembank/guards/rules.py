"""What the database refuses, whichever program asks.

A condition is SQL on the rows OLD and NEW. `{differs}` and `{json}` stand for the words that SQLite and
PostgreSQL spell differently.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from django.db import models

from itembank import models as tables


@dataclass(frozen=True)
class Guard:
    model: type[models.Model]
    events: str
    condition: str
    message: str
    # A cheap test, which spares a costly condition when it is false.
    only_if: str = "TRUE"


def guards() -> Iterator[Guard]:
    for model in tables.Bank._meta.app_config.get_models():
        if getattr(model, "append_only", False):
            yield Guard(model, "UPDATE DELETE", "TRUE", f"{model._meta.verbose_name_plural} are append-only")
    yield Guard(tables.Revision, "UPDATE DELETE", "OLD.submitted", "a submitted revision never changes")
    yield Guard(
        tables.Bank,
        "UPDATE",
        f"OLD.scale_run_id IS NOT NULL AND ({_changed('scale_run_id', 'has_rasch_scale')})",
        "a scale never changes",
    )
    yield Guard(
        tables.Run,
        "UPDATE",
        f"OLD.status = 'done' AND ({_changed_except(tables.Run, 'approved_at', 'approved_by', 'message')})",
        "a finished run never changes",
    )
    yield from _parameter_guards()
    yield from _frozen_guards(tables.Form, tables.FormEntry, "form")
    yield from _frozen_guards(tables.Pool, tables.PoolEntry, "pool")
    yield Guard(
        tables.ConversionTable,
        "INSERT",
        "(SELECT frozen_at FROM itembank_form WHERE id = NEW.form_id) IS NULL",
        "a conversion table needs a frozen form",
    )
    yield from _sitting_guards()
    yield from _bank_guards()


def _changed(*columns: str) -> str:
    return " OR ".join(f'NEW."{column}" {{differs}} OLD."{column}"' for column in columns)


def _changed_except(model: type[models.Model], *free: str) -> str:
    return _changed(*(str(field.column) for field in model._meta.fields if field.column not in free))


def _parameter_guards() -> Iterator[Guard]:
    version = tables.ParameterVersion
    yield Guard(version, "DELETE", "TRUE", "a parameter version is never deleted")
    yield Guard(version, "UPDATE", _changed_except(version, "status", "note"), "a parameter version never changes")
    yield Guard(
        version,
        "UPDATE",
        "NEW.status <> OLD.status AND OLD.status || '>' || NEW.status NOT IN "
        "('proposed>current', 'proposed>held-back', 'current>superseded')",
        "a parameter version is proposed, then current, then superseded",
    )


def _frozen_guards(item_set: type[models.Model], entry: type[models.Model], name: str) -> Iterator[Guard]:
    message = f"a frozen {name} never changes"
    yield Guard(item_set, "DELETE", "OLD.frozen_at IS NOT NULL", message)
    yield Guard(
        item_set, "UPDATE", f"OLD.frozen_at IS NOT NULL AND ({_changed_except(item_set, 'is_active')})", message
    )
    for events, row in (("INSERT UPDATE", "NEW"), ("UPDATE DELETE", "OLD")):
        frozen = f"(SELECT frozen_at FROM itembank_{name} WHERE id = {row}.{name}_id) IS NOT NULL"
        yield Guard(entry, events, frozen, message)


def _sitting_guards() -> Iterator[Guard]:
    arrays = ("revisions", "answers", "seconds", "pretest_positions", "events")
    yield Guard(tables.Sitting, "DELETE", "TRUE", "a sitting is voided, never deleted")
    yield Guard(
        tables.Sitting,
        "UPDATE",
        _changed("id", "administration_id", "candidate_id", "pool_id", "rules_id", "setup_id", "start"),
        "a sitting keeps its candidate, pool and rules",
    )
    yield Guard(
        tables.Sitting,
        "UPDATE",
        f"(OLD.status <> 'open' AND ({_changed(*arrays)})) OR {' OR '.join(map(_not_extended, arrays))}",
        "raw answers never change",
    )
    yield Guard(
        tables.Sitting,
        "UPDATE",
        f"(OLD.ended_at IS NOT NULL AND (NEW.status = 'open' OR {_changed('ended_at')})) "
        f"OR (OLD.released_at IS NOT NULL AND {_changed('released_at')})",
        "an end or a release is never undone",
    )


def _not_extended(column: str) -> str:
    """True unless the new JSON array begins with the whole of the old one."""
    old, new = f"{{json}}(OLD.{column})", f"{{json}}(NEW.{column})"
    continued = f"substr({old}, 1, length({old}) - 1) || ','"
    return f"({old} <> '[]' AND {new} <> {old} AND substr({new}, 1, length({old})) <> {continued})"


def _bank_guards() -> Iterator[Guard]:
    """Each row's references to other bank records must lead to the row's own bank."""
    for model in tables.Bank._meta.app_config.get_models(include_auto_created=True):
        keys = [
            field
            for field in model._meta.fields
            if isinstance(field, models.ForeignKey) and hasattr(field.related_model, "bank_path")
        ]
        banks = {_bank_of(key.related_model, f"NEW.{key.column}"): key.null for key in keys}
        if model is tables.Bank:
            banks["NEW.id"] = False
        # An empty reference gives NULL, which is not a difference. One that is never empty can stand for the others.
        certain = next((bank for bank, may_be_empty in banks.items() if not may_be_empty), None)
        pairs = [pair for pair in combinations(banks, 2) if certain is None or certain in pair]
        if crossing := " OR ".join(f"{first} <> {other}" for first, other in pairs):
            moved = _changed(*(str(key.column) for key in keys))
            yield Guard(model, "INSERT", crossing, "nothing crosses between banks")
            yield Guard(model, "UPDATE", crossing, "nothing crosses between banks", only_if=moved)
        if getattr(model, "bank_path", None) == "bank":
            yield Guard(model, "UPDATE", _changed("bank_id"), "nothing crosses between banks")


def _bank_of(model: type[models.Model], row_id: str) -> str:
    """SQL for the id of the bank that holds a row."""
    if model is tables.Bank:
        return row_id
    step = model._meta.get_field(model.bank_path.split("__")[0])  # type: ignore[attr-defined]
    assert isinstance(step, models.ForeignKey)
    return _bank_of(step.related_model, f"(SELECT {step.column} FROM {model._meta.db_table} WHERE id = {row_id})")
