"""Installs the triggers and the response view.

They are made afresh after each `migrate` and not inside migrations, because SQLite alters a table by
rebuilding it, which drops its triggers and fails on a view.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from itembank.guards.rules import Guard, guards

_RESPONSE_VIEW = {
    "sqlite": """
        CREATE VIEW itembank_response AS
        SELECT s.id AS sitting_id, s.administration_id, s.candidate_id, r.key + 1 AS position,
               r.value AS revision_id, CAST(json_extract(s.answers, r.fullkey) AS TEXT) AS answer,
               json_extract(s.seconds, r.fullkey) AS seconds,
               r.key IN (SELECT value FROM json_each(s.pretest_positions)) AS is_pretest
        FROM itembank_sitting s, json_each(s.revisions) r""",
    "postgresql": """
        CREATE VIEW itembank_response AS
        SELECT s.id AS sitting_id, s.administration_id, s.candidate_id, r.position,
               r.value::bigint AS revision_id, s.answers ->> (r.position::int - 1) AS answer,
               (s.seconds ->> (r.position::int - 1))::float AS seconds,
               s.pretest_positions @> to_jsonb(r.position - 1) AS is_pretest
        FROM itembank_sitting s, jsonb_array_elements(s.revisions) WITH ORDINALITY AS r(value, position)""",
}
_INSTALLED = {
    "sqlite": "SELECT 'DROP TRIGGER ' || name FROM sqlite_master WHERE type = 'trigger' AND name GLOB 'guard_*'",
    "postgresql": """
        SELECT 'DROP FUNCTION ' || proname || ' CASCADE' FROM pg_proc
        WHERE starts_with(proname, 'guard_itembank_') AND pg_function_is_visible(oid)""",
}


def before_migrations(plan: list[Any], **signal: Any) -> None:
    if plan:
        remove()


def after_migrations(**signal: Any) -> None:
    if is_migrated():
        with transaction.atomic(), connection.cursor() as cursor:
            remove()
            for statement in [*_triggers(), _RESPONSE_VIEW[connection.vendor]]:
                cursor.execute(statement)


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def remove() -> None:
    with connection.cursor() as cursor:
        cursor.execute(_INSTALLED[connection.vendor])
        for (statement,) in cursor.fetchall():
            cursor.execute(statement)
        cursor.execute("DROP VIEW IF EXISTS itembank_response")


def _triggers() -> Iterator[str]:
    grouped: dict[tuple[str, str], list[Guard]] = defaultdict(list)
    for guard in guards():
        for event in guard.events.split():
            grouped[guard.model._meta.db_table, event].append(guard)
    write = _sqlite_trigger if connection.vendor == "sqlite" else _postgresql_trigger
    for (table, event), group in grouped.items():
        yield write(f"guard_{table}_{event.lower()}", table, event, group)


def _sqlite_trigger(name: str, table: str, event: str, group: list[Guard]) -> str:
    checks = "".join(
        f"SELECT RAISE(ABORT, '{guard.message}') WHERE ({guard.only_if}) AND ({guard.condition});" for guard in group
    ).format(differs="IS NOT", json="json")
    return f"CREATE TRIGGER {name} BEFORE {event} ON {table} BEGIN {checks} END"


def _postgresql_trigger(name: str, table: str, event: str, group: list[Guard]) -> str:
    checks = "".join(
        f"IF {guard.only_if} THEN IF {guard.condition} THEN "
        f"RAISE integrity_constraint_violation USING MESSAGE = '{guard.message}'; END IF; END IF;"
        for guard in group
    ).format(differs="IS DISTINCT FROM", json="text")
    row = "OLD" if event == "DELETE" else "NEW"
    return (
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {checks} RETURN {row}; END $$;"
        f"CREATE TRIGGER {name} BEFORE {event} ON {table} FOR EACH ROW EXECUTE FUNCTION {name}()"
    )
