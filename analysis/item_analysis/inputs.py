"""Loaded responses in the shapes that the diagnostics take."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analysis import irt
from analysis.irt.arrays import Flags, Floats, Integers
from analysis.item_analysis.settings import SampleSettings
from analysis.loading.categories import option_ids
from analysis.loading.columns import Column
from analysis.loading.parameters import Parameters, corrected_since, load_versions
from analysis.loading.responses import Responses, load_responses
from itembank.actors import Actor
from itembank.models import Administration, Bank, ParameterStatus, ParameterVersion, Run
from itembank.plain import content_hash

# Of an item with no fixed list of answers, such as a multiple-response item, only the commonest are shown.
MAX_ANSWERS_SHOWN = 12


@dataclass(frozen=True)
class Inputs:
    responses: Responses
    groups: list[str] | None

    @property
    def input_hash(self) -> str:
        return content_hash(self.responses.input_hash, self.groups)

    @cached_property
    def presented_counts(self) -> Floats:
        return self.per_item(slice(None))

    @cached_property
    def scored(self) -> Flags:
        """An item is a pretest item if it was one wherever it was given."""
        return self.per_item(self.responses.pretest) < self.presented_counts

    @cached_property
    def option_names(self) -> list[list[str]]:
        """For each item, its options or commonest answers. Where only scores arrived, there are none."""
        responses = self.responses
        values = responses.answer_values
        if not any(column.has_responses for column in responses.columns):
            return [[] for _ in responses.columns]
        cells = responses.presented.items.astype(np.int64) * len(values) + responses.answers
        counts = np.bincount(cells, minlength=len(responses.columns) * len(values)).reshape(-1, len(values))

        def commonest(row: Integers) -> list[str]:
            given = (values[place] for place in np.argsort(-row, kind="stable")[: np.count_nonzero(row)])
            return sorted([answer for answer in given if answer and isinstance(answer, str)][:MAX_ANSWERS_SHOWN])

        return [
            option_ids(responses, column) or commonest(row)
            for column, row in zip(responses.columns, counts, strict=True)
        ]

    @cached_property
    def choices(self) -> irt.Scores:
        """The number, from 1, of each response's option, or of its score where the item has no options."""
        responses = self.responses

        def numbers(column: Column, names: list[str]) -> list[int]:
            if names:
                return [names.index(answer) + 1 if answer in names else 0 for answer in responses.answer_values]
            scores = range(column.max_score + 1)
            return [answer + 1 if answer in scores else 0 for answer in responses.answer_values]  # type: ignore[operator]

        table = np.array(list(map(numbers, responses.columns, self.option_names, strict=True)), dtype=np.int8)
        chosen = table[responses.presented.items, responses.answers]
        if responses.scores is not responses.presented:
            chosen = chosen[~(responses.not_reached | responses.dropped)]
        return replace(responses.scores, values=chosen)

    def per_item(self, among: Flags | slice) -> Floats:
        """How many of the presented responses that are marked belong to each item."""
        return np.bincount(self.responses.presented.items[among], minlength=len(self.responses.columns)).astype(float)

    def seconds(self) -> Floats:
        """Items x (mean, median, 90th percentile), over the responses that were reached and timed."""
        responses, summary = self.responses, np.full((len(self.responses.columns), 3), np.nan)
        if responses.seconds is None:
            return summary
        timed = np.isfinite(responses.seconds) & ~responses.not_reached
        ordered = responses.seconds[timed][np.argsort(responses.presented.items[timed], kind="stable")]
        for item, times in enumerate(np.split(ordered, np.cumsum(self.per_item(timed)).astype(int)[:-1])):
            if len(times):
                summary[item] = times.mean(), *np.percentile(times, [50, 90])
        return summary


def find_administration(actor: Actor, bank: Bank, settings: SampleSettings) -> Administration:
    return actor.find(bank.administrations.all(), code=settings.administration)


def load_inputs(administration: Administration, settings: SampleSettings, *, with_times: bool = False) -> Inputs:
    timed = with_times and administration.sittings.filter(seconds__0__isnull=False).exists()
    responses = load_responses([administration], settings.selection, with_times=timed)
    return Inputs(responses, responses.attribute(settings.group) if settings.group else None)


def known_parameters(columns: list[Column], calibration: Run | None) -> Parameters:
    """The approved parameters, or a calibration's, but for items whose key has been corrected since."""
    versions = ParameterVersion.objects.filter(revision__in=[column.revision for column in columns])
    versions = versions.filter(run=calibration) if calibration else versions.filter(status=ParameterStatus.CURRENT)
    return load_versions(versions.filter(~corrected_since()).order_by("revision__item"))
