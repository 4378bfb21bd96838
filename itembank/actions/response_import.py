"""Storing the sittings of an administration that was delivered elsewhere."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np
from django.db import transaction

from itembank.actions import item_lookup, response_checks, response_layout
from itembank.actions.banks import lock
from itembank.actions.sitting_store import SittingStore
from itembank.actors import Actor, Permission
from itembank.errors import Problem, Refusal, name_some
from itembank.exchange.records import ResponseBatch
from itembank.models import Administration, Bank, Exam, Form, ItemRole, Revision
from itembank.validation import check_fields


@dataclass(frozen=True)
class ResponseImport:
    """`sittings`, `responses` and `items` count the file's; `created` counts the sittings that were new."""

    administration: str
    sittings: int
    responses: int
    items: int
    created: int
    created_items: int
    updated_candidates: int
    warnings: list[str]

    def __str__(self) -> str:
        return (
            f"{self.administration}: {self.sittings:,} sittings with {self.responses:,} responses to {self.items:,} "
            f"items. New: {self.created:,} sittings and {self.created_items:,} items."
        )


@transaction.atomic
def import_responses(
    actor: Actor,
    bank: Bank,
    code: str,
    batch: ResponseBatch,
    *,
    create_items: bool = False,
    form: Form | None = None,
    exam: Exam | None = None,
    adaptive: bool = False,
    held_on: date | None = None,
    trailing_not_reached: bool = False,
) -> ResponseImport:
    """Add sittings to the administration `code`, which is made if it is new. Those that it has must be unchanged.

    `trailing_not_reached` takes the omissions that end a sitting as not reached.
    """
    actor.require(Permission.IMPORT_DATA, bank)
    lock(bank)
    if not len(batch.answers):
        item_lookup.refuse_problems(batch.source, [*batch.problems, Problem("it holds no responses")])
    asked = {"form": form, "exam": exam, "is_adaptive": adaptive or exam is not None, "held_on": held_on}
    administration = _administration(bank, code, {name: value for name, value in asked.items() if value})
    store = SittingStore(administration)
    columns = response_checks.find_columns(administration, batch, store.revisions, create_items=create_items)
    checked = response_checks.check_answers(batch, columns)
    item_lookup.refuse_problems(batch.source, [*checked.problems, *columns.problems])

    pretest = _pretest(administration, columns.revisions, batch.roles, store)
    laid_out = checked
    if administration.form:
        laid_out = response_layout.in_form_order(laid_out, administration.form, columns.revisions)
    if trailing_not_reached:
        laid_out = response_layout.with_ends_not_reached(laid_out)
    stored = store.add(laid_out, columns.revisions, pretest)
    warnings = [*columns.warnings, *response_checks.odd_scores(checked, columns), *stored.warnings]
    warnings += _missing_details(batch)
    counts = len(batch.candidates), len(batch.answers), len(batch.items)
    outcome = ResponseImport(code, *counts, stored.created, len(columns.created), stored.updated_candidates, warnings)
    if stored.created or stored.updated_candidates or columns.created:
        after = {"file": batch.source, "sittings": stored.created, "updated_candidates": stored.updated_candidates}
        actor.record(bank, "import responses", administration, after=after | {"created_items": columns.created})
    return outcome


def _missing_details(batch: ResponseBatch) -> Iterator[str]:
    if batch.details and (lacking := [code for code in batch.candidates if code not in batch.details]):
        yield f"The table of candidates has no row for {name_some(lacking, 5)}."
    if batch.seconds is not None:
        timed_so_far = np.concatenate([[0], np.cumsum(~np.isnan(batch.seconds), dtype=np.int32)])
        untimed = np.flatnonzero((np.diff(timed_so_far[batch.starts]) == 0) & (np.diff(batch.starts) > 0)).tolist()
        if untimed:
            yield f"There are no times for {name_some([batch.candidates[number] for number in untimed], 5)}."
    unread = {each.attributes.get("attempt", "") for each in batch.details.values() if each.attempt is None} - {""}
    if unread:
        named = name_some(sorted(unread), 5)
        yield f"Where the attempt is {named}, which is not a number from 1, earlier sittings were counted."


def _administration(bank: Bank, code: str, asked: Mapping[str, object]) -> Administration:
    """What was not asked for stays as the administration has it."""
    wanted = Administration(bank=bank, code=code, **asked)
    check_fields(wanted, "code")
    if wanted.form and wanted.is_adaptive:
        raise Refusal("Sittings are either on a fixed form or adaptive, not both.")
    for name, held in (("form", wanted.form), ("exam", wanted.exam)):
        if held and held.bank_id != bank.pk:
            raise Refusal(f"There is no {name} {held.code!r} in {bank}.")
    if wanted.form and not wanted.form.frozen_at:
        raise Refusal(f"The form {wanted.form} is a draft. Freeze it before importing its responses.")
    administration, _ = bank.administrations.get_or_create(code=code, defaults=asked)
    labels = {"is_adaptive": "design (fixed or adaptive)", "held_on": "date"}
    if differing := [labels.get(name, name) for name, value in asked.items() if getattr(administration, name) != value]:
        raise Refusal(f"{administration} was first imported with another {' and '.join(differing)}.")
    return administration


def _pretest(
    administration: Administration,
    revisions: list[Revision],
    roles: Mapping[str, str] | None,
    store: SittingStore,
) -> set[int] | None:
    """The ids of the pretest items, or None if nothing says which they are."""
    ids = {revision.item.code: revision.item_id for revision in revisions}
    if roles is not None and ids.keys().isdisjoint(roles):
        raise Refusal("The roles name none of the items in the responses.")
    if administration.form is None:
        if roles is None:
            return None
        named = {ids[code]: role for code, role in roles.items() if code in ids}
        return {pk for pk, role in named.items() if role == ItemRole.PRETEST} | (store.pretest_items - named.keys())
    on_form = administration.form.entries.filter(role=ItemRole.PRETEST)
    pretest = set(on_form.values_list("revision__item", flat=True))
    differing = [
        code
        for code, role in (roles or {}).items()
        if code in ids and (role == ItemRole.PRETEST) != (ids[code] in pretest)
    ]
    if differing:
        raise Refusal(f"The form {administration.form} gives other roles to {name_some(differing)}.")
    return pretest
