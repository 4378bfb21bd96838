"""Which revision each column of responses belongs to, and whether each answer is a possible one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count, pairwise

import numpy as np
from django.db.models.functions import Lower

from itembank.actions import item_lookup
from itembank.actions.bulk import rows_in
from itembank.errors import MAX_PROBLEMS_LISTED, Problem, Refusal, name_some
from itembank.exchange.records import MAX_SCORE, ResponseBatch
from itembank.exchange.tables import TOTALS, column_key
from itembank.item_types import ITEM_TYPES
from itembank.item_types.marking import RawAnswer
from itembank.models import Administration, Bank, Item, ItemRole, Revision
from itembank.models.sittings import NOT_REACHED, OMITTED

# Where the two ways of not answering stand in a checked batch's `values`.
NOT_REACHED_PLACE, OMITTED_PLACE = 0, 1
# Unused scores in a row that make the next one look like a code for a missing answer, as 9 does after 0 and 1.
_SUSPICIOUS_GAP = 4
# Stored answers never change, so a column of totals that became an item would stay in every analysis.
_TOTAL_HEADINGS = {*TOTALS, "sum", "score", "total_score", "raw_score", "number_correct"}


@dataclass
class Columns:
    """Each column's revision, which is unsaved if it has none, and the highest score if anything declares one."""

    revisions: list[Revision] = field(default_factory=list)
    limits: list[int | None] = field(default_factory=list)
    created: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def find_columns(
    administration: Administration, batch: ResponseBatch, earlier: Mapping[int, Revision], *, create_items: bool
) -> Columns:
    """`earlier` has the revisions that the administration's sittings already hold, by id. Later ones join them."""
    bank, form, columns = administration.bank, administration.form, Columns()
    items = item_lookup.find_items(bank, batch.items)
    if other_case := _in_other_case(bank, [code for code in batch.items if code not in items]):
        items |= other_case
        columns.warnings.append(f"Matched to items whose codes differ in case: {name_some(list(other_case))}.")
    for code in batch.items:
        columns.problems += item_lookup.code_problems(code, None, code)
    totals = {code for code in batch.items if code not in items and column_key(code) in _TOTAL_HEADINGS}
    if create_items and not form and not columns.problems:
        columns.created = list(dict.fromkeys(code for code in batch.items if code not in items and code not in totals))
        items |= item_lookup.add_items_held_elsewhere(bank, columns.created)

    entries = list(form.entries.select_related("revision__item")) if form else []
    fixed = {each.item_id: each for each in (*earlier.values(), *(entry.revision for entry in entries))}
    on_form = {entry.revision.item_id for entry in entries}
    used = np.bincount(batch.columns, minlength=len(batch.items)) > 0
    seen = set()
    for code, is_used in zip(batch.items, used, strict=True):
        item = items.get(code)
        if item is None or (form and is_used and item.pk not in on_form):
            reason = f"not an item of the form {form}" if form else item_lookup.UNKNOWN_ITEM
            if code in totals:
                reason = "this looks like a column of totals; remove it, or import an item with this code first"
            columns.problems.append(Problem(reason, column=code))
            columns.revisions.append(Revision())
            continue
        if item.pk in seen:
            columns.problems.append(Problem("the item has more than one column", column=code))
        seen.add(item.pk)
        revision = fixed.get(item.pk) or item_lookup.revision_in_use(item)
        # A key that arrived with text still in review can mark the responses already.
        if (
            not form
            and not revision.key
            and item.latest
            and item.latest.key
            and item.latest.lineage == revision.lineage
        ):
            revision = item.latest
        revision.item = item
        columns.revisions.append(revision)
    columns.problems += [
        Problem(f"there is no column for {entry.revision.item}, which the form {form} scores")
        for entry in entries
        if entry.role != ItemRole.PRETEST and entry.revision.item_id not in seen
    ]
    versions = item_lookup.current_parameters(each for each in columns.revisions if each.pk)
    calibrated = {pk: item_lookup.highest_score(version.values) for pk, version in versions.items()}
    columns.limits = [revision.max_score or calibrated.get(revision.pk) for revision in columns.revisions]
    return columns


def _in_other_case(bank: Bank, codes: list[str]) -> dict[str, Item]:
    folded = bank.items.annotate(folded=Lower("code")).select_related("live", "latest")
    matches = defaultdict(list)
    for item in rows_in(folded, "folded", {code.lower() for code in codes}):
        matches[item.code.lower()].append(item)
    return {code: matches[code.lower()][0] for code in codes if len(matches[code.lower()]) == 1}


def check_answers(batch: ResponseBatch, columns: Columns) -> ResponseBatch:
    """The batch with canonical answers, and with a problem added for each impossible one and each bad candidate."""
    pair_of = _pair_numbers(batch)
    pairs = np.unique(pair_of)
    places: dict[RawAnswer, int] = defaultdict(
        count(2).__next__, {NOT_REACHED: NOT_REACHED_PLACE, OMITTED: OMITTED_PLACE}
    )
    canonical, reasons = np.zeros(len(pairs), dtype=np.int32), {}
    scores, responded = [], set()
    for number, pair in enumerate(pairs.tolist()):
        column, place = divmod(pair, len(batch.values))
        try:
            answer = _read_answer(batch.values[place], columns.revisions[column], columns.limits[column])
        except Refusal as refusal:
            reasons[pair] = refusal.message
            continue
        canonical[number] = places[answer]
        if isinstance(answer, int):
            scores.append((pair, column))
        elif answer:
            responded.add(column)
    reasons |= {pair: "a number, in a column of options' letters" for pair, column in scores if column in responded}

    problems = [*batch.problems, *_candidate_problems(batch)]
    for cell in np.flatnonzero(np.isin(pair_of, list(reasons)))[: MAX_PROBLEMS_LISTED + 1] if reasons else ():
        row = batch.row(int(np.searchsorted(batch.starts, cell, side="right")) - 1)
        value = str(batch.values[batch.answers[cell]])
        problems.append(Problem(reasons[int(pair_of[cell])], row, batch.items[batch.columns[cell]], value))
    return replace(batch, answers=canonical[np.searchsorted(pairs, pair_of)], values=list(places), problems=problems)


def _pair_numbers(batch: ResponseBatch) -> np.ndarray:
    """A number for each response that is equal for equal answers to one item."""
    return batch.columns.astype(np.int64) * len(batch.values) + batch.answers


def _read_answer(value: RawAnswer, revision: Revision, limit: int | None) -> RawAnswer:
    # A column with no item is reported once, not cell by cell.
    if value in (OMITTED, NOT_REACHED) or revision.pk is None:
        return value if revision.pk else OMITTED
    if isinstance(value, str):
        if not revision.key and not value[0].isalpha():
            raise Refusal("not a score, which is a whole number from 0; leave the cell empty if there is none")
        return ITEM_TYPES[revision.item_type].read_response(revision, value)
    if value is None or not 0 <= value <= (limit or MAX_SCORE):
        raise Refusal(f"the item is scored from 0 to {limit}" if limit else f"scores run from 0 to {MAX_SCORE} at most")
    return value


def _candidate_problems(batch: ResponseBatch) -> Iterator[Problem]:
    seen = set()
    for number, code in enumerate(batch.candidates):
        if not code or code in seen:
            yield Problem("each candidate needs a code of their own", batch.row(number), "candidate", code)
        seen.add(code)
        yield from item_lookup.code_problems(code, batch.row(number), "candidate")


def odd_scores(batch: ResponseBatch, columns: Columns) -> Iterator[str]:
    """Warnings about the items for which nothing declares the possible scores."""
    if all(columns.limits):
        return
    scores = defaultdict(list)
    for pair in np.unique(_pair_numbers(batch)).tolist():
        column, place = divmod(pair, len(batch.values))
        if columns.limits[column] is None and isinstance(value := batch.values[place], int):
            scores[batch.items[column]].append(value)
    gaps = [
        f"{code} ({max(given)})"
        for code, given in scores.items()
        if any(higher - lower > _SUSPICIOUS_GAP for lower, higher in pairwise(sorted(given)))
    ]
    if gaps:
        yield f"A score stands far above the item's others, and may be a code for no answer: {name_some(gaps)}."
    if from_one := [code for code, given in scores.items() if min(given) > 0 and max(given) > 1]:
        yield f"Scores count from 0, but nobody has 0 on {name_some(from_one)}. Are these ratings or options from 1?"
