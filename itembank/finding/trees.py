"""A bank's trees of codes: walking them, changing them, and reading them from a table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from itembank.actions.banks import lock
from itembank.actions.bulk import update_rows
from itembank.actions.item_lookup import code_problems
from itembank.actors import Actor, Permission
from itembank.errors import Problem, Refusal
from itembank.exchange.grids import Source
from itembank.exchange.tables import read_table
from itembank.models import Bank, ContentCode, Item
from itembank.models.content import CONTENT_TREE, NAME_LENGTH

COLUMNS = ["tree", "code", "name", "parent"]
MOST_CODES = 10_000
DEEPEST = 10
# A code's tree, and the code itself.
Key = tuple[str, str]


@dataclass(frozen=True)
class CodeRecord:
    """A `name` or `parent` that is None stays as it is. An empty `parent` is the top of the tree."""

    tree: str
    code: str
    name: str | None = None
    parent: str | None = None
    row: int | None = None


def in_tree_order(codes: Iterable[ContentCode]) -> list[tuple[int, ContentCode]]:
    """Each code with its depth, followed by those beneath it. 1.2 comes before 1.10."""
    children = defaultdict(list)
    for code in sorted(codes, key=lambda code: (code.bank_id, code.tree != CONTENT_TREE, code.tree, _natural(code))):
        children[code.parent_id].append(code)

    def beneath(parent: int | None, depth: int) -> Iterator[tuple[int, ContentCode]]:
        for code in children[parent]:
            yield depth, code
            yield from beneath(code.pk, depth + 1)

    return list(beneath(None, 0))


def _natural(code: ContentCode) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), code.code.casefold())


def in_branch(items: QuerySet[Item], code: ContentCode) -> QuerySet[Item]:
    """The items that have this code or one beneath it."""
    branch = level = [code.pk]
    while level := list(ContentCode.objects.filter(parent__in=level).values_list("pk", flat=True)):
        branch = branch + level
    if code.tree == CONTENT_TREE:
        return items.filter(content__in=branch)
    return items.filter(pk__in=Item.other_codes.through.objects.filter(contentcode__in=branch).values("item"))


def read_codes(source: Source, tree: str = CONTENT_TREE) -> list[CodeRecord]:
    """`tree` is for rows that name none."""
    table = read_table(source, ["code"])
    if unknown := [column for column in table.positions if column not in COLUMNS]:
        raise Refusal(f"{table.name} has the column {unknown[0]!r}. The columns are {', '.join(COLUMNS)}.")
    records = [
        CodeRecord(
            row["tree"] or tree,
            row.code("code"),
            row["name"] or None,
            row["parent"] if "parent" in table else None,
            row.line,
        )
        for row in table
    ]
    table.check()
    return records


def code_rows(actor: Actor, bank: Bank) -> list[list[str]]:
    """The bank's codes under `COLUMNS`, as `read_codes` takes them back."""
    actor.require(Permission.VIEW, bank)
    codes = in_tree_order(bank.content_codes.select_related("parent"))
    return [[code.tree, code.code, code.name, str(code.parent or "")] for _, code in codes]


@transaction.atomic
def save_codes(actor: Actor, bank: Bank, records: Iterable[CodeRecord]) -> tuple[int, int]:
    """Add codes, and rename or move those that exist. Counts the new and the changed; none is removed."""
    actor.require(Permission.EDIT_ITEMS, bank)
    lock(bank)
    records = list(records)
    codes = {(code.tree, code.code): code for code in bank.content_codes.select_related("parent")}
    before = {key: (code.name, str(code.parent or "")) for key, code in codes.items()}
    after = dict(before)
    for record in records:
        name, parent = before.get((record.tree, record.code), ("", ""))
        after[record.tree, record.code] = (
            name if record.name is None else record.name,
            parent if record.parent is None else record.parent,
        )
    if len(after) > MOST_CODES:
        raise Refusal(f"A bank is limited to {MOST_CODES:,} codes.")
    if problems := list(_problems(records, after)):
        raise Refusal("No code was changed.", problems)
    changed = [key for key in after if after[key] != before.get(key)]
    new = [ContentCode(bank=bank, tree=tree, code=code) for tree, code in changed if (tree, code) not in codes]
    codes |= {(code.tree, code.code): code for code in ContentCode.objects.bulk_create(new)}
    for key in changed:
        name, parent = after[key]
        codes[key].name, codes[key].parent = name, codes.get((key[0], parent))
    update_rows(ContentCode, [codes[key] for key in changed], ["name", "parent"])
    if changed:
        actor.record(bank, "set content codes", bank, before=_told(before, changed), after=_told(after, changed))
    return len(new), len(changed) - len(new)


def _told(states: Mapping[Key, tuple[str, str]], keys: Iterable[Key]) -> dict[str, dict[str, str]]:
    return {" ".join(key): dict(zip(("name", "parent"), states[key], strict=True)) for key in keys if key in states}


def _problems(records: Iterable[CodeRecord], states: Mapping[Key, tuple[str, str]]) -> Iterator[Problem]:
    rows: dict[Key, int | None] = {}
    for record in records:
        key, row = (record.tree, record.code), record.row
        yield from code_problems(record.tree, row, "tree")
        yield from code_problems(record.code, row, "code")
        if key in rows:
            yield Problem(f"already in row {rows[key]}", row, "code", record.code)
        rows.setdefault(key, row)
        if len(record.name or "") > NAME_LENGTH or "\0" in (record.name or ""):
            yield Problem(f"a name is at most {NAME_LENGTH} characters of text", row, "name", record.name)
        if record.parent and (record.tree, record.parent) not in states:
            yield Problem(f"not a code in the tree {record.tree!r}", row, "parent", record.parent)
    # Moving a code takes those beneath it along, so every code is checked.
    for (tree, code), (_, parent) in states.items():
        above = [parent]
        while above[-1] not in ("", code) and len(above) <= DEEPEST:
            above.append(states.get((tree, above[-1]), ("", ""))[1])
        if above[-1] == code:
            yield Problem(f"this would put {code} beneath itself", rows.get((tree, code)), "parent", parent)
        elif len(above) > DEEPEST:
            yield Problem(f"{code} would be over {DEEPEST} levels deep", rows.get((tree, code)), "parent", parent)


@transaction.atomic
def remove_code(actor: Actor, code: ContentCode, heir: ContentCode | None = None) -> None:
    """Its items and assignments go to `heir`, and the codes beneath it move up a level."""
    bank = code.bank
    actor.require(Permission.EDIT_ITEMS, bank)
    lock(bank)
    code.refresh_from_db()
    if heir and (heir == code or (heir.bank_id, heir.tree) != (bank.pk, code.tree)):
        raise Refusal("The items must go to another code of the same tree.")
    classified = Item.other_codes.through.objects.filter(contentcode=code)
    if not heir and (code.items.exists() or classified.exists() or code.assignments.exists()):
        raise Refusal(f"{code} is in use. Choose the code that takes its items and assignments.")
    moved = code.items.update(content=heir)
    if heir:
        moved += classified.exclude(item__in=heir.classified_items.all()).update(contentcode=heir)
        code.assignments.update(content=heir)
    code.children.update(parent=code.parent)
    actor.record(bank, "remove content code", code, after={"items": moved, "moved_to": heir and heir.code})
    code.delete()
