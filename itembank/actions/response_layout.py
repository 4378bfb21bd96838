"""Putting checked responses in the order presented, and telling the items that a candidate never reached."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from itembank.actions.response_checks import NOT_REACHED_PLACE, OMITTED_PLACE
from itembank.errors import Refusal
from itembank.exchange.records import MAX_RESPONSES, ResponseBatch
from itembank.models import Form, ItemRole, Revision

_NOT_PRESENTED = -1


def in_form_order(batch: ResponseBatch, form: Form, revisions: Sequence[Revision]) -> ResponseBatch:
    """Everyone is given each scored item, so an empty cell there is not reached. Pretest items come in blocks."""
    column_of = {revision.item_id: column for column, revision in enumerate(revisions)}
    entries = [
        (column_of[pk], role) for pk, role in form.entries.values_list("revision__item", "role") if pk in column_of
    ]
    if len(batch.candidates) * len(entries) > MAX_RESPONSES:
        raise Refusal(
            f"With its empty cells, the file is over the limit of {MAX_RESPONSES:,} responses. Import it in parts."
        )
    order = np.array([column for column, _ in entries], dtype=np.int32)
    position = np.zeros(len(revisions), dtype=np.int32)
    position[order] = np.arange(len(order))
    empty = [_NOT_PRESENTED if role == ItemRole.PRETEST else NOT_REACHED_PLACE for _, role in entries]
    answers = np.tile(np.array(empty, dtype=np.int32), (len(batch.candidates), 1))
    cells = _candidate_of(batch), position[batch.columns]
    answers[cells] = batch.answers
    given = answers != _NOT_PRESENTED
    seconds = None
    if batch.seconds is not None:
        seconds = np.full(answers.shape, np.nan)
        seconds[cells] = batch.seconds
        seconds = seconds[given]
    starts = np.concatenate([[0], given.sum(axis=1).cumsum()])
    columns = np.broadcast_to(order, answers.shape)[given]
    return replace(batch, starts=starts, columns=columns, answers=answers[given], seconds=seconds)


def with_ends_not_reached(batch: ResponseBatch) -> ResponseBatch:
    answered_so_far = np.concatenate([[0], np.cumsum(batch.answers > OMITTED_PLACE, dtype=np.int32)])
    none_to_come = answered_so_far[:-1] == np.repeat(answered_so_far[batch.starts[1:]], np.diff(batch.starts))
    return replace(batch, answers=np.where(none_to_come, NOT_REACHED_PLACE, batch.answers))


def _candidate_of(batch: ResponseBatch) -> np.ndarray:
    return np.repeat(np.arange(len(batch.candidates), dtype=np.int32), np.diff(batch.starts))
