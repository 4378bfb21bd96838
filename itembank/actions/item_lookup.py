"""What the imports share: finding items by code, adding those held elsewhere, and what they may score."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from itembank.actions.bulk import rows_in, update_rows
from itembank.errors import Problem, Refusal, name_some
from itembank.exchange.records import MAX_ITEMS
from itembank.models import Bank, ContentCode, Item, ItemStatus, ParameterStatus, ParameterVersion, Revision
from itembank.models.base import CODE_LENGTH
from itembank.models.content import CONTENT_TREE

UNKNOWN_ITEM = "not an item in the bank; import it first, or ask to create unknown items (--create-items)"


def code_problems(code: str, row: int | None, column: str) -> Iterator[Problem]:
    if len(code) > CODE_LENGTH or not code.isprintable():
        yield Problem(f"a code is one line of at most {CODE_LENGTH} printable characters", row, column, code)


def refuse_problems(source: str, problems: Iterable[Problem]) -> None:
    if in_order := sorted(problems, key=lambda problem: problem.row or 0):
        raise Refusal(f"{source or 'The data'} has problems, so nothing was imported.", in_order)


def find_items(bank: Bank, codes: Collection[str]) -> dict[str, Item]:
    if len(codes) > MAX_ITEMS:
        raise Refusal(f"An import is limited to {MAX_ITEMS:,} items. Split it into several.")
    return {item.code: item for item in rows_in(bank.items.select_related("live", "latest"), "code", codes)}


def revision_in_use(item: Item) -> Revision:
    revision = item.live or item.latest
    assert revision is not None
    return revision


def add_items_held_elsewhere(bank: Bank, codes: Iterable[str]) -> dict[str, Item]:
    """They have no text to review, so they are approved from the start."""
    items = Item.objects.bulk_create(Item(bank=bank, code=code, status=ItemStatus.APPROVED) for code in codes)
    for revision in Revision.objects.bulk_create(Revision(item=item) for item in items):
        revision.item.live = revision.item.latest = revision
    update_rows(Item, items, ["live", "latest"])
    return {item.code: item for item in items}


def content_ids(bank: Bank, codes: Iterable[str]) -> dict[str, int]:
    """The ids of the bank's content codes, to which any of these that it lacks are added."""
    tree = bank.content_codes.filter(tree=CONTENT_TREE)
    new = set(codes) - {"", *tree.values_list("code", flat=True)}
    ContentCode.objects.bulk_create(ContentCode(bank=bank, code=code) for code in sorted(new))
    return dict(tree.values_list("code", "pk"))


def case_warnings(bank: Bank, items: Iterable[str], content: Iterable[str]) -> Iterator[str]:
    """Call before the codes are added. One that is new only in its case is more likely a slip than another thing."""
    areas = bank.content_codes.filter(tree=CONTENT_TREE)
    for noun, given, stored in (("items", items, bank.items), ("content codes", content, areas)):
        known = set(stored.values_list("code", flat=True))
        new = set(given) - known
        spellings = defaultdict(set)
        for code in known | new:
            spellings[code.casefold()].add(code)
        twins = sorted(" and ".join(sorted(codes)) for codes in spellings.values() if len(codes) > 1 and codes & new)
        if twins:
            yield f"These differ only in case, and are kept as separate {noun}: {name_some(twins)}."


def current_parameters(revisions: Iterable[Revision]) -> dict[int, ParameterVersion]:
    """By the revision's id."""
    current = ParameterVersion.objects.filter(status=ParameterStatus.CURRENT)
    return {version.revision_id: version for version in rows_in(current, "revision", (each.pk for each in revisions))}


def highest_score(values: Mapping[str, float]) -> int:
    """The highest score that parameters allow, from their names in a parameter table."""
    if scores := [value for name, value in values.items() if name.startswith("score")]:
        return int(max(scores))
    return sum(1 for name in values if re.fullmatch(r"b\d*|slope(?!1$)\d+", name))
