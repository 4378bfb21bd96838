"""Responses as the categories of each item's model."""

from collections.abc import Collection
from dataclasses import replace
from string import ascii_uppercase

import numpy as np

from analysis.irt.scores import NOT_PRESENTED, Scores
from analysis.loading.columns import Column
from analysis.loading.responses import Responses
from itembank.item_types.choice import SingleChoice


def category_scores(responses: Responses, nominal: Collection[str]) -> Scores:
    """`responses.scores`, except that a `nominal` item with options has the chosen option as its category.

    Such an item has no category for an omitted answer or a double mark, so those are left out.
    """
    options = [option_ids(responses, column) if column.code in nominal else [] for column in responses.columns]
    if not any(options):
        return responses.scores
    presented = responses.presented
    places = np.array(
        [[ids.index(a) if a in ids else NOT_PRESENTED for a in responses.answer_values] for ids in options], np.int8
    )
    by_option = np.array([bool(ids) for ids in options])[presented.items]
    values = np.where(by_option, places[presented.items, responses.answers], presented.values)
    left_out = responses.not_reached | responses.dropped | (values == NOT_PRESENTED)
    return replace(presented, values=values).keep_responses(~left_out)


def option_ids(responses: Responses, column: Column) -> list[str]:
    """A single-choice item's options in the order of their ids, which is the order of its nominal categories."""
    if column.revision.item_type != SingleChoice.name or not column.has_responses:
        return []
    if column.revision.options:
        return sorted(option["id"] for option in column.revision.options)
    letters = [answer for answer in responses.answer_values if isinstance(answer, str) and len(answer) == 1]
    return list(ascii_uppercase[: ascii_uppercase.index(max(letters)) + 1])
