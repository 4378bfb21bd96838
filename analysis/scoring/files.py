"""The files of scoring and standard setting: ratings in; score files and ordered item booklets out."""

from pathlib import Path
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from analysis import irt
from analysis.irt.scoring.methods import RESPONSE_PROBABILITY
from analysis.scoring.fixed_form import FixedForm
from analysis.scoring.results import newest_results
from itembank.actors import Actor, Permission
from itembank.errors import Refusal
from itembank.exchange.grids import Source
from itembank.exchange.tables import Table, column_key, read_table
from itembank.exchange.writing import table_bytes
from itembank.models import Administration, Form, SittingStatus

_NUMBERS = ("raw_score", "theta", "se", "reported_score")
_SCORE_COLUMNS = ("raw_score", "equated_score", "theta", "se", "reported_score", "reference_score", "level", "decision")
_SUBSCORE_COLUMNS = ("raw", "possible", "theta", "se")


def read_ratings(source: Source) -> dict[str, Any]:
    """A standard setting's `ratings` or `bookmarks`, from a table.

    Angoff ratings come as `judge,item,rating`, or as `judge` and a column for each item. Bookmarks come as
    `judge,page`. Where there is a column `round`, only the last round counts.
    """
    table = read_table(source, required=["judge"])
    rounds = [row.number("round", whole=True) if "round" in table else 0 for row in table]
    last = max(rounds)
    table.rows = [row for row, number in zip(table, rounds, strict=True) if number == last]
    found: dict[str, Any]
    if "page" in table and "rating" not in table:
        found = {"bookmarks": {judge: row.number("page", whole=True) for judge, row in table.keyed("judge").items()}}
    else:
        found = {"ratings": _long_ratings(table) if "item" in table else _wide_ratings(table)}
    table.check()
    return found


def _long_ratings(table: Table) -> dict[str, dict[str, float]]:
    ratings: dict[str, dict[str, float]] = {}
    for row in table:
        own, item = ratings.setdefault(row.text("judge"), {}), row.text("item")
        if item in own:
            row.fault("item", "this judge has already rated it")
        own[item] = row.number("rating")
    return ratings


def _wide_ratings(table: Table) -> dict[str, dict[str, float]]:
    items = [column for column in table.columns if column_key(column) not in ("judge", "round")]
    return {
        judge: {item: rating for item in items if (rating := row.optional_number(item)) is not None}
        for judge, row in table.keyed("judge").items()
    }


def export_booklet(actor: Actor, form: Form, name: str | Path, probability: float = RESPONSE_PROBABILITY) -> bytes:
    """The order in which a bookmark panel reads a form's items."""
    actor.require(Permission.ANALYSE, form.bank)
    pages = irt.ordered_booklet(FixedForm.load(form).items, probability)
    content = table_bytes(name, ["page", "item", "score", "theta"], [(n, *page) for n, page in enumerate(pages, 1)])
    actor.record(form.bank, "export booklet", form, after={"response_probability": probability})
    return content


def export_scores(actor: Actor, administration: Administration, name: str | Path) -> tuple[bytes, int]:
    """The score file, as CSV or xlsx by its name, and its number of sittings. Held and voided scores are withheld."""
    actor.require(Permission.VIEW_CANDIDATES, administration.bank)
    fields = ("run", *_NUMBERS, "passed", Cast("details", TextField()))
    stored = newest_results(administration).values_list(Cast("sitting", TextField()), *fields)
    results = {sitting: _cells(*values) for sitting, *values in stored}
    if not results:
        raise Refusal(f"{administration} has no results yet. Score it first.")
    sittings = administration.sittings.exclude(status=SittingStatus.OPEN).order_by("candidate_id", "attempt")
    records = [
        {"candidate": candidate, "attempt": attempt}
        | (results.get(pk, {"status": "not scored"}) if status == SittingStatus.FINISHED else {"status": status})
        for pk, candidate, attempt, status in sittings.values_list(
            Cast("pk", TextField()), "candidate__code", "attempt", "status"
        )
    ]
    filled = {column for record in records for column in record}
    areas = sorted(column[0] for column in filled if isinstance(column, tuple) and column[1] == "raw")
    wanted = [
        "candidate",
        "attempt",
        "status",
        *_SCORE_COLUMNS,
        *((a, part) for a in areas for part in _SUBSCORE_COLUMNS),
    ]
    columns: list[Any] = [column for column in [*wanted, "run"] if column in filled]
    headings = ["_".join(column) if isinstance(column, tuple) else column for column in columns]
    content = table_bytes(name, headings, ([*map(record.get, columns)] for record in records))
    actor.record(administration.bank, "export scores", administration, after={"sittings": len(records)})
    return content, len(records)


def _cells(run: int | None, *values: Any) -> dict[Any, Any]:
    *numbers, passed, text = values
    details = from_json(text)
    cells: dict[Any, Any] = {name: details.get(name) for name in _SCORE_COLUMNS} | dict(
        zip(_NUMBERS, numbers, strict=True)
    )
    has_score = cells["theta"] is not None or cells["raw_score"] is not None
    cells |= {"status": "scored" if has_score else "no score", "run": run}
    cells["decision"] = None if passed is None else "pass" if passed else "fail"
    for area, parts in details.get("subscores", {}).items():
        cells.update(zip(((area, part) for part in _SUBSCORE_COLUMNS), parts, strict=True))
    return {name: cell for name, cell in cells.items() if cell is not None}
