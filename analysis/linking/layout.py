"""What a link's review needs to know about the test itself: its content, its order and its raw scores."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np
from pydantic import BaseModel

from analysis.irt.items import Items
from analysis.loading.responses import Responses
from itembank.models import Administration, Revision
from itembank.models.content import content_paths

_SITTINGS_FOR_POSITIONS = 100


class Layout(BaseModel):
    """`length` is the mean number of scored items that a candidate took, or None for an adaptive test.

    `scored` gives each scored item's top content area. `raw_frequencies` counts the candidates at each raw score on
    the `raw_items`, and is empty unless they all took one form.
    """

    scored: dict[str, str]
    length: float | None
    positions: dict[str, float]
    raw_items: list[str] = []
    raw_frequencies: list[int] = []


def describe_layout(responses: Responses, estimated: Items) -> Layout:
    presented, columns = responses.presented, responses.columns
    counted = presented.keep_responses(~(responses.pretest | responses.dropped))
    counts = np.bincount(counted.items, minlength=len(columns))
    paths = content_paths(responses.administrations[0].bank)
    scored = {
        column.code: next(iter(paths[column.revision.item.content_id]), "")
        for column, count in zip(columns, counts, strict=True)
        if count
    }
    if responses.is_adaptive:
        return Layout(scored=scored, length=None, positions={})
    layout = Layout(
        scored=scored,
        length=len(counted.items) / counted.candidate_count,
        positions=mean_positions(responses.administrations),
    )
    # An empty cell is a wrong answer on a form, so a few missing responses do not make it two forms.
    if not scored or counts[counts > 0].min() < 0.9 * counted.candidate_count:
        return layout
    on_form = counted.keep_items(np.array([code in estimated for code in responses.codes]))
    totals = np.bincount(on_form.candidates(), on_form.values, on_form.candidate_count).astype(int)
    raw = {"raw_items": [code for code in scored if code in estimated], "raw_frequencies": np.bincount(totals).tolist()}
    return layout.model_copy(update=raw)


def mean_positions(administrations: Iterable[Administration]) -> dict[str, float]:
    """Each item's mean place in the order presented, from 1, over a sample of the sittings."""
    places: dict[int, list[int]] = defaultdict(list)
    for administration in administrations:
        sample: Sequence[list[int]] = list(
            administration.sittings.order_by("candidate").values_list("revisions", flat=True)[:_SITTINGS_FOR_POSITIONS]
        )
        for revisions in sample:
            for place, revision in enumerate(revisions, 1):
                places[revision].append(place)
    codes = Revision.objects.filter(pk__in=places).values_list("pk", "item__code")
    return {code: fmean(places[pk]) for pk, code in codes}
