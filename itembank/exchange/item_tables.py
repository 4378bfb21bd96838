"""Tables with a row for each item: the items themselves, and their roles in a test."""

import re
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import Any

from itembank.errors import name_some
from itembank.exchange.grids import Source
from itembank.exchange.records import ItemBatch, ItemRecord
from itembank.exchange.tables import Row, Table, column_key, read_table
from itembank.models import ItemRole

_OPTION = re.compile(r"(?!options)option_?[a-z]")
_DETAILS = ("key", "options", "max_score", "item_type", "content", "rationale", "stimulus", "enemies")
_ROLES = {"": ItemRole.SCORED, "operational": ItemRole.SCORED} | {role.value: role for role in ItemRole}


def read_items(source: Source) -> ItemBatch:
    table = read_table(source, ["item"])
    options = {column[-1]: column for column in table.positions if _OPTION.fullmatch(column)}
    known = {"item", "stem", *_DETAILS, *options.values()}
    others = [column for column in table.columns if column_key(column) not in known]
    items = [
        ItemRecord(
            code,
            stem=row["stem"],
            options=_read_options(row, options),
            key=row["key"],
            item_type=column_key(row["item_type"]).replace("_", "-"),
            max_score=row.optional_integer("max_score"),
            rationale=row["rationale"],
            content=row["content"],
            stimulus=row["stimulus"],
            enemies=[enemy.strip() for enemy in row["enemies"].split("|") if enemy.strip()],
            attributes=row.attributes(others),
            row=row.line,
        )
        for code, row in table.keyed("item").items()
    ]
    return ItemBatch(items, table.name, table.problems, warnings=list(_doubts(table, others)))


def _doubts(table: Table, attributes: Sequence[str]) -> Iterator[str]:
    """Any heading can name an attribute and a code alone makes an item, so these slips cannot be refused."""
    if attributes and not ("stem" in table and "key" in table):
        yield f"These columns are kept as attributes, not as text, options or keys: {name_some(attributes)}."
    bare = [f"{row['item']} (row {row.line})" for row in table if sum(map(bool, map(str.strip, row.cells))) == 1]
    if 0 < len(bare) < len(table):
        yield f"These rows have only a code. Check that they are items, not notes: {name_some(bare)}."


def _read_options(row: Row, columns: dict[str, str]) -> list[str]:
    given = {letter: row[column] for letter, column in columns.items() if row[column]}
    letters = ascii_lowercase[: len(given)]
    for letter in sorted(set(letters) - set(given)):
        row.fault(columns.get(letter, f"option_{letter}"), "empty, though a later option is not")
    count = row.optional_integer("options")
    if count is None or (given and count == len(given)):
        return [given.get(letter, "") for letter in letters]
    if given or not 2 <= count <= len(ascii_lowercase):
        row.fault("options", f"the row has {len(given)} options" if given else "an item has from 2 to 26 options")
        return []
    return [""] * count


def write_items(items: Sequence[ItemRecord]) -> tuple[list[str], list[list[Any]]]:
    """The columns and rows that `read_items` reads as these items."""
    width = max((len(item.options) for item in items if any(item.options)), default=0)
    attributes = sorted({name for item in items for name in item.attributes})
    columns = ["item", "stem", *(f"option_{letter}" for letter in ascii_lowercase[:width]), *_DETAILS, *attributes]

    def cells(item: ItemRecord) -> list[Any]:
        details = vars(item) | {"options": len(item.options) or None, "enemies": "|".join(item.enemies)}
        return [
            item.code,
            item.stem,
            *[*item.options, *[""] * width][:width],
            *(details[name] for name in _DETAILS),
            *(item.attributes.get(name) for name in attributes),
        ]

    return columns, [cells(item) for item in items]


def read_roles(
    source: Source, *, required: Sequence[str] = ("item",), also_scored: Sequence[str] = ()
) -> dict[str, str]:
    """Item codes with each one's `role` or `status`, in the order of `position` or else of the rows."""
    table = read_table(source, required)
    column = "role" if "role" in table and "status" not in required else "status"
    rows = list(table.keyed("item").items())
    if "position" in table:
        rows.sort(key=lambda each: each[1].number("position"))
    roles, known = {}, {name.replace("-", ""): ItemRole.SCORED for name in also_scored} | _ROLES
    for code, row in rows:
        if role := known.get(column_key(row[column]).replace("_", "")):
            roles[code] = role.value
        else:
            row.fault(column, f"must be one of {', '.join(filter(None, _ROLES))}")
    table.check()
    return roles
