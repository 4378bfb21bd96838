"""The full-text index: a row for each item, which triggers keep right however the item is written.

SQLite has an FTS5 table, and PostgreSQL a table of tsvectors. Both stem English words, keep the short ones
(an item's "not" matters) and ignore case, accents and punctuation.
"""

from typing import Any

from django.db import connection, transaction

from itembank.guards.install import is_migrated

TABLE = "itembank_item_words"
# The table that is written, the event, its condition, and the items whose words it changes.
_CHANGES = {
    "new": ("itembank_item", "INSERT", "NEW.latest_id IS NOT NULL", "i.id = NEW.id"),
    "item": ("itembank_item", "UPDATE OF latest_id", "NEW.latest_id <> coalesce(OLD.latest_id, 0)", "i.id = NEW.id"),
    "revision": (
        "itembank_revision",
        "UPDATE OF stem, options, rationale, stimulus_text",
        "TRUE",
        "i.id = NEW.item_id",
    ),
}
_SOURCE = "itembank_item i JOIN itembank_revision r ON r.id = i.latest_id"
_NOTES = "r.rationale || ' ' || r.stimulus_text"


def before_migrations(plan: list[Any], **signal: Any) -> None:
    """SQLite alters a table by rebuilding it, which the triggers would not survive."""
    if plan:
        _execute(_sqlite_removal() if connection.vendor == "sqlite" else _POSTGRESQL_REMOVAL)


def after_migrations(**signal: Any) -> None:
    if is_migrated() and TABLE not in connection.introspection.table_names():
        _execute(_sqlite_index() if connection.vendor == "sqlite" else _postgresql_index())


def _execute(statements: list[str]) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def _sqlite_index() -> list[str]:
    options = "SELECT group_concat(json_extract(value, '$.text'), ' ') FROM json_each(r.options)"
    store = f"""INSERT INTO {TABLE} (rowid, wording, notes)
        SELECT i.id, r.stem || ' ' || coalesce(({options}), ''), {_NOTES} FROM {_SOURCE}"""
    # An upsert on the item would override INSERT OR REPLACE here, so the old row is deleted first.
    forget = f"DELETE FROM {TABLE} WHERE rowid IN (SELECT i.id FROM itembank_item i"
    return [
        f"CREATE VIRTUAL TABLE {TABLE} USING fts5(wording, notes, tokenize = 'porter unicode61 remove_diacritics 2')",
        store,
        *(
            f"CREATE TRIGGER {TABLE}_{name} AFTER {event} ON {table} WHEN {condition} "
            f"BEGIN {forget} WHERE {items}); {store} WHERE {items}; END"
            for name, (table, event, condition, items) in _CHANGES.items()
        ),
    ]


def _sqlite_removal() -> list[str]:
    return [*(f"DROP TRIGGER IF EXISTS {TABLE}_{name}" for name in _CHANGES), f"DROP TABLE IF EXISTS {TABLE}"]


def _postgresql_index() -> list[str]:
    options = "SELECT string_agg(each ->> 'text', ' ') FROM jsonb_array_elements(r.options) each"

    def vector(text: str) -> str:
        # Left to itself, the parser would take mg/kg for a file's name and drop whatever looks like a tag.
        unaccented = rf"regexp_replace(normalize({text}, NFD), '[\u0300-\u036f]', '', 'g')"
        return (
            rf"to_tsvector('{TABLE}', regexp_replace({unaccented}, '[[:punct:]\u00a0-\u00b4\u2000-\u2bff]', ' ', 'g'))"
        )

    wording = vector(f"concat_ws(' ', r.stem, ({options}))")
    store = f"INSERT INTO {TABLE} SELECT i.id, setweight({wording}, 'A') || {vector(_NOTES)} FROM {_SOURCE}"
    replacing = "ON CONFLICT (rowid) DO UPDATE SET words = EXCLUDED.words"
    return [
        f"CREATE TEXT SEARCH DICTIONARY {TABLE} (TEMPLATE = snowball, LANGUAGE = english)",
        f"CREATE TEXT SEARCH CONFIGURATION {TABLE} (COPY = english)",
        f"ALTER TEXT SEARCH CONFIGURATION {TABLE} ALTER MAPPING REPLACE english_stem WITH {TABLE}",
        f"CREATE TABLE {TABLE} (rowid bigint PRIMARY KEY, words tsvector NOT NULL)",
        store,
        f"CREATE INDEX ON {TABLE} USING gin (words)",
        *(
            f"CREATE FUNCTION {TABLE}_{name}() RETURNS trigger LANGUAGE plpgsql AS "
            f"$$ BEGIN {store} WHERE {items} {replacing}; RETURN NULL; END $$;"
            f"CREATE TRIGGER {TABLE}_{name} AFTER {event} ON {table} FOR EACH ROW WHEN ({condition}) "
            f"EXECUTE FUNCTION {TABLE}_{name}()"
            for name, (table, event, condition, items) in _CHANGES.items()
        ),
    ]


_POSTGRESQL_REMOVAL = [
    *(f"DROP FUNCTION IF EXISTS {TABLE}_{name} CASCADE" for name in _CHANGES),
    f"DROP TABLE IF EXISTS {TABLE}",
    f"DROP TEXT SEARCH DICTIONARY IF EXISTS {TABLE} CASCADE",
]
