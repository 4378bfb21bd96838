"""Stored sittings as arrays, scored under the rules in force."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from uuid import UUID

import numpy as np
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from analysis.irt.arrays import Flags, Floats, Integers
from analysis.irt.scores import Scores
from analysis.loading.columns import Column, item_columns
from itembank.errors import Refusal, name_some
from itembank.item_types.marking import Marking, RawAnswer
from itembank.models import Administration, Candidate, Revision, Sitting
from itembank.models.sittings import NOT_REACHED, OMITTED
from itembank.plain import content_hash
from itembank.selection import Selection

# Where the two ways of not answering stand in `Responses.answer_values`.
_NOT_REACHED_INDEX, _OMITTED_INDEX = 0, 1
# Below this, a lookup table finds distinct numbers faster than sorting does.
_LARGEST_LOOKUP = 1 << 24


@dataclass(frozen=True)
class Responses:
    """A row per sitting and a column per item.

    `presented` holds every item that was presented, in its order, with an unanswered one scored 0.
    `answers`, `pretest`, `seconds` and the flags below have one entry for each of its responses.
    """

    administrations: list[Administration]
    columns: list[Column]
    sitting_ids: list[UUID]
    candidate_ids: Integers
    # For each row, its place in `administrations`.
    administration_of: Integers
    presented: Scores
    # Places in `answer_values`, which lists each distinct raw answer once.
    answers: Integers
    answer_values: list[RawAnswer]
    pretest: Flags
    # NaN where no time was recorded, and None unless times were asked for.
    seconds: Floats | None

    @property
    def codes(self) -> list[str]:
        return [column.code for column in self.columns]

    @property
    def is_adaptive(self) -> bool:
        return any(administration.is_adaptive for administration in self.administrations)

    @property
    def omitted(self) -> Flags:
        return self.answers == _OMITTED_INDEX

    @property
    def not_reached(self) -> Flags:
        return self.answers == _NOT_REACHED_INDEX

    @property
    def dropped(self) -> Flags:
        """Responses to items that a scoring rule has dropped."""
        return np.array([column.marking.is_dropped for column in self.columns])[self.presented.items]

    @cached_property
    def scores(self) -> Scores:
        """What a calibration reads: omitted answers are wrong; items not reached or dropped are left out."""
        left_out = self.not_reached | self.dropped
        return self.presented.keep_responses(~left_out) if left_out.any() else self.presented

    @property
    def warnings(self) -> list[str]:
        rekeyed = [column for column in self.columns if column.marking.rule and column.marking.rule.keys]
        if codes := [column.code for column in rekeyed if not column.has_responses]:
            return [f"The corrected key of {name_some(codes)} changes nothing here: only scores were imported."]
        return []

    @cached_property
    def input_hash(self) -> str:
        columns = [(column.code, column.revision.generation, column.marking.is_dropped) for column in self.columns]
        arrays = (self.presented.starts, self.presented.items, self.presented.values, self.answers, self.pretest)
        return content_hash(columns, self.answer_values, self.administration_of, *arrays)

    def attribute(self, name: str) -> list[str]:
        """Each row's value of a candidate attribute, or "" where it has none."""
        sat = Sitting.objects.filter(administration__in=self.administrations).values("candidate")
        texts = dict(Candidate.objects.filter(pk__in=sat).values_list("pk", Cast("attributes", TextField())))
        known = {text: from_json(text) for text in set(texts.values())}
        names = {each.casefold(): each for attributes in known.values() for each in attributes}
        if name.casefold() not in names:
            raise Refusal(f"No candidate has the attribute {name!r}. They have: {name_some(sorted(names)) or 'none'}.")
        values = {text: str(attributes.get(names[name.casefold()], "")) for text, attributes in known.items()}
        return [values[texts[pk]] for pk in self.candidate_ids.tolist()]


def load_responses(
    administrations: Sequence[Administration], selection: Selection | None = None, *, with_times: bool = False
) -> Responses:
    """Rows follow the administrations' order, then the order in which candidates entered the bank."""
    reader = _SittingReader(with_times)
    sizes = []
    for administration in administrations:
        sizes.append(reader.read((selection or Selection()).narrow(administration.sittings.all())))
        if not sizes[-1]:
            raise Refusal(f"{administration} has no sittings to analyse ({selection or 'all sittings'}).")

    starts = np.concatenate([[0], np.cumsum([len(ids) for ids in reader.revisions])])
    revision_ids, revision_of = _distinct(np.concatenate(reader.revisions))
    answers = np.concatenate(reader.answers)
    answer_values = list(reader.answer_places)
    pairs, pair_of = _distinct(revision_of.astype(np.int64) * len(answer_values) + answers)
    found = Revision.objects.select_related("item").in_bulk(revision_ids.tolist())
    revisions = [found[pk] for pk in revision_ids.tolist()]
    given = [
        (revisions[pair // len(answer_values)], answer_values[pair % len(answer_values)]) for pair in pairs.tolist()
    ]

    columns = item_columns(administrations[0].bank, given)
    place = {column.revision.lineage: number for number, column in enumerate(columns)}

    def score(revision: Revision, answer: RawAnswer) -> int:
        column = columns[place[revision.lineage]]
        return Marking(revision, column.marking.rule).score(answer, column.max_score)

    pretest = np.zeros(len(answers), dtype=bool)
    for row, positions in reader.pretest.items():
        pretest[starts[row] + positions] = True
    return Responses(
        administrations=list(administrations),
        columns=columns,
        sitting_ids=reader.sitting_ids,
        candidate_ids=np.array(reader.candidate_ids),
        administration_of=np.repeat(np.arange(len(sizes)), sizes),
        presented=Scores(
            starts,
            np.array([place[revision.lineage] for revision in revisions], dtype=np.int32)[revision_of],
            np.array([score(revision, answer) for revision, answer in given], dtype=np.int8)[pair_of],
            len(columns),
        ),
        answers=answers,
        answer_values=answer_values,
        pretest=pretest,
        seconds=np.concatenate(reader.seconds) if with_times else None,
    )


class _SittingReader:
    """Collects sittings' arrays, turning each distinct answer into a small number."""

    def __init__(self, with_times: bool) -> None:
        self.with_times = with_times
        self.sitting_ids: list[UUID] = []
        self.candidate_ids: list[int] = []
        self.revisions: list[Integers] = []
        self.answers: list[Integers] = []
        self.seconds: list[Floats] = []
        self.pretest: dict[int, Integers] = {}
        self.answer_places: dict[RawAnswer, int] = defaultdict(
            count(2).__next__, {NOT_REACHED: _NOT_REACHED_INDEX, OMITTED: _OMITTED_INDEX}
        )

    def read(self, sittings: QuerySet[Sitting]) -> int:
        # As text, so that the array which a whole booklet shares is parsed once.
        fields = ["revisions", "pretest_positions", "answers", *(["seconds"] if self.with_times else [])]
        texts = [Cast(field, TextField()) for field in fields]
        rows = sittings.order_by("candidate_id", "attempt").values_list("pk", "candidate_id", *texts)
        numbers = lru_cache(maxsize=256)(lambda text: np.array(from_json(text), dtype=np.int64))
        before = len(self.sitting_ids)
        for sitting_id, candidate_id, revisions, pretest, answers, *seconds in rows.iterator(chunk_size=5000):
            if pretest != "[]":
                self.pretest[len(self.sitting_ids)] = numbers(pretest)
            self.sitting_ids.append(sitting_id)
            self.candidate_ids.append(candidate_id)
            self.revisions.append(numbers(revisions))
            length = len(self.revisions[-1])
            self.answers.append(np.fromiter(map(self.answer_places.__getitem__, _padded(answers, length)), np.int32))
            if seconds:
                self.seconds.append(np.array(_padded(seconds[0], length), dtype=float))
        return len(self.sitting_ids) - before


def _padded(array: str, length: int) -> list[RawAnswer]:
    """An item is stored before it is sent, so a sitting that ended early has fewer answers than items."""
    values = from_json(array)
    return values + [None] * (length - len(values))


def _distinct(numbers: Integers) -> tuple[Integers, Integers]:
    """The distinct numbers in order, and each number's place among them."""
    if not len(numbers):
        raise Refusal("The sittings hold no responses.")
    if numbers.max() > _LARGEST_LOOKUP:
        return np.unique(numbers, return_inverse=True)
    occurs = np.zeros(numbers.max() + 1, dtype=bool)
    occurs[numbers] = True
    return np.flatnonzero(occurs), (np.cumsum(occurs, dtype=np.int32) - 1)[numbers]
