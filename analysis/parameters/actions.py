"""Importing and exporting parameters."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction

from analysis.irt.item import Item as Parameters
from analysis.irt.parameter_table import write_records
from analysis.parameters.settings import KIND, ParameterImportSettings
from analysis.parameters.tables import ParameterBatch
from itembank.actions import item_lookup
from itembank.actions.banks import lock
from itembank.actions.bulk import update_rows
from itembank.actions.parameters import current_versions
from itembank.actors import Actor, Permission
from itembank.errors import Problem, Refusal
from itembank.models import Bank, Item, ParameterStatus, Revision, Run
from itembank.plain import content_hash
from itembank.runs.lifecycle import approve_run, run_now


@dataclass(frozen=True)
class ParameterImport:
    """`created` counts new versions. When it is 0, `run` is the earlier run that holds these values."""

    run: Run
    items: int
    created: int
    created_items: int


@transaction.atomic
def import_parameters(
    actor: Actor, bank: Bank, batch: ParameterBatch, *, create_items: bool = False, approve: bool = False
) -> ParameterImport:
    """Propose the batch's values, which are taken to be on the bank's scale, and set its content codes."""
    actor.require(Permission.IMPORT_DATA, bank)
    lock(bank)
    items = item_lookup.find_items(bank, {*batch.rows, *(each.code for each in batch.items)})
    item_lookup.refuse_problems(batch.source, [*batch.problems, *_problems(batch, items, create_items)])
    twins = item_lookup.case_warnings(bank, (each.code for each in batch.items), batch.content.values())
    batch = replace(batch, warnings=[*batch.warnings, *twins])
    new = item_lookup.add_items_held_elsewhere(bank, (each.code for each in batch.items if each.code not in items))
    items |= new
    recoded = _set_content(bank, batch.content, items)
    revisions = [item_lookup.revision_in_use(items[each.code]) for each in batch.items]
    digest = content_hash(
        sorted(
            (each.code, revision.generation, *_values(each))
            for each, revision in zip(batch.items, revisions, strict=True)
        )
    )
    run, created = _earlier_run(bank, batch, revisions, digest), 0
    if run is None:
        settings = ParameterImportSettings(
            file=batch.source,
            scaling_constant=batch.scaling_constant,
            batch=batch,
            revision_ids=[revision.pk for revision in revisions],
            input_hash=digest,
        )
        run, created = run_now(actor, bank, KIND, settings), len(revisions)
    if new or recoded:
        actor.record(bank, "import parameters", run, after={"created_items": list(new), "recoded": recoded})
    if approve:
        run = approve_run(actor, run)
    return ParameterImport(run, len(revisions), created, len(new))


def _problems(batch: ParameterBatch, items: Mapping[str, Item], create_items: bool) -> Iterator[Problem]:
    if not batch.items and not batch.problems:
        yield Problem("it holds no parameters")
    for code in dict.fromkeys([*batch.rows, *(each.code for each in batch.items)]):
        row = batch.rows.get(code)
        yield from item_lookup.code_problems(code, row, "item")
        yield from item_lookup.code_problems(batch.content.get(code, ""), row, "content")
        if code not in items and not create_items:
            yield Problem(item_lookup.UNKNOWN_ITEM, row, "item", code)
    seen = set()
    for each in batch.items:
        if each.code in seen:
            yield Problem("the item has parameters twice", None, "item", each.code)
        seen.add(each.code)
        declared = item_lookup.revision_in_use(items[each.code]).max_score if each.code in items else None
        if declared not in (None, highest := item_lookup.highest_score(each.values)):
            reason = f"these parameters are for scores up to {highest}, but {each.code} is scored from 0 to {declared}"
            yield Problem(reason, batch.rows.get(each.code), "model", each.model)


def _set_content(bank: Bank, content: Mapping[str, str], items: Mapping[str, Item]) -> list[str]:
    ids = item_lookup.content_ids(bank, content.values())
    changed = [items[code] for code, area in content.items() if items[code].content_id != ids[area]]
    for item in changed:
        item.content_id = ids[content[item.code]]
    update_rows(Item, changed, ["content"])
    return [item.code for item in changed]


def _values(version: Any) -> tuple[Any, ...]:
    return version.model, version.values, version.errors, version.responses


def _earlier_run(bank: Bank, batch: ParameterBatch, revisions: list[Revision], digest: str) -> Run | None:
    """The run that already put these values in force or proposes them. Values since superseded are proposed anew."""
    same = bank.runs.filter(kind=KIND, input_hash=digest).order_by("pk")
    if run := same.exclude(parameter_versions__status=ParameterStatus.SUPERSEDED).last():
        return run
    current = item_lookup.current_parameters(revisions)
    pairs = zip(batch.items, revisions, strict=True)
    if all(revision.pk in current and _values(current[revision.pk]) == _values(each) for each, revision in pairs):
        return bank.runs.get(pk=max(version.run_id for version in current.values()))
    return None


def export_parameters(actor: Actor, bank: Bank, run: Run | None = None) -> tuple[list[str], list[list[Any]]]:
    """The columns and rows of a table of the current versions, or of all of a run's with their status."""
    actor.require(Permission.VIEW, bank)
    if run and run.bank_id != bank.pk:
        raise Refusal(f"There is no run {run.pk} in {bank}.")
    versions = run.parameter_versions.filter(inherited_from=None) if run else current_versions(bank)
    fields = ("revision__item__code", "model", "values", "errors", "correlations", "responses")
    rows = list(versions.order_by("revision__item").values_list("revision__item__content__code", "status", *fields))
    if run and not rows:
        raise Refusal(f"{run} has no parameters.")
    records = write_records([Parameters(*row[2:]) for row in rows])
    extra = ["content", "status"] if run else ["content"]
    actor.record(bank, "export parameters", run or bank, after={"items": len(rows)})
    columns = [*(records[0] if records else ["item", "model", "a", "b", "c", "n"]), *extra]
    return columns, [[*record.values(), *row[: len(extra)]] for record, row in zip(records, rows, strict=True)]
