"""Reading and writing many rows at once, inside the caller's action."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet

# Well under the number of variables that SQLite allows in a statement.
_VALUES_PER_QUERY = 10_000


def rows_in(rows: QuerySet[Any, Any], field: str, values: Iterable[Any]) -> Iterator[Any]:
    """The rows whose `field` is among any number of `values`."""
    wanted = list(values)
    for start in range(0, len(wanted), _VALUES_PER_QUERY):
        yield from rows.filter(**{f"{field}__in": wanted[start : start + _VALUES_PER_QUERY]})


def update_rows[Row: Model](model: type[Row], rows: Iterable[Row], fields: Sequence[str]) -> None:
    """As `bulk_update`, which is many times slower."""
    model._default_manager.bulk_create(rows, update_conflicts=True, unique_fields=["pk"], update_fields=fields)


def insert_rows(template: Model, fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert copies of `template` that differ in `fields`, several times as fast as `bulk_create`.

    Values go to the database as they are: JSON as text, and a UUID as its hexadecimal digits.
    """
    meta, quote = template._meta, connection.ops.quote_name
    by_name = {field.name: field for field in meta.concrete_fields if field is not meta.auto_field}
    same = [field for name, field in by_name.items() if name not in fields]
    shared = [field.get_db_prep_save(field.pre_save(template, True), connection) for field in same]
    columns = [quote(str(field.column)) for field in (*(by_name[name] for name in fields), *same)]
    target = f"{quote(meta.db_table)} ({', '.join(columns)})"
    complete: Any = ((*row, *shared) for row in rows)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in complete:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", complete)
