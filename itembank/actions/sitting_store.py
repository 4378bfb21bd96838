"""Writing imported sittings beside those that an administration already has."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

import numpy as np
from django.db.models import Max, TextField
from django.db.models.functions import Cast
from django.utils import timezone
from pydantic_core import from_json, to_json

from itembank.actions.bulk import insert_rows, rows_in, update_rows
from itembank.actions.item_lookup import refuse_problems
from itembank.errors import MAX_PROBLEMS_LISTED, Problem
from itembank.exchange.records import CandidateRecord, ResponseBatch
from itembank.models import Administration, Candidate, Revision, Sitting, SittingStatus
from itembank.models.sittings import NOT_REACHED, OMITTED

_ARRAYS = ("revisions", "answers", "seconds", "pretest_positions")
_SAMPLED_FOR_COPIES = 20
# Asking for one candidate by code takes about as long as reading this many.
_LOOKUP_COST = 5
Arrays = tuple[list[int], list[Any], list[float | None], list[int]]


@dataclass(frozen=True)
class Stored:
    created: int
    updated_candidates: int
    warnings: list[str]


class _Sittings:
    """Each candidate's arrays, in the order of `_ARRAYS`."""

    def __init__(self, batch: ResponseBatch, revisions: Sequence[Revision], pretest: set[int]) -> None:
        self.batch = batch
        self.ids = np.array([revision.pk for revision in revisions])
        self.values = np.array(batch.values, dtype=object)
        self.is_pretest = np.array([revision.item_id in pretest for revision in revisions])

    def __getitem__(self, candidate: int) -> Arrays:
        span = self.batch.span(candidate)
        columns = self.batch.columns[span]
        seconds = []
        if self.batch.seconds is not None and not (untimed := np.isnan(self.batch.seconds[span])).all():
            seconds = np.where(untimed, None, self.batch.seconds[span]).tolist()  # type: ignore[call-overload]
        answers = self.values[self.batch.answers[span]].tolist()
        return self.ids[columns].tolist(), answers, seconds, self.is_pretest[columns].nonzero()[0].tolist()


class SittingStore:
    """`revisions`, by id, and `pretest_items` are those of the sittings that the administration has so far."""

    def __init__(self, administration: Administration) -> None:
        self.administration = administration
        self.candidates = administration.bank.candidates
        texts = (Cast(name, TextField()) for name in ("revisions", "pretest_positions"))
        ids: set[int] = set()
        pretest: set[int] = set()
        for revisions, positions in administration.sittings.values_list(*texts).distinct().iterator():
            listed = from_json(revisions)
            ids.update(listed)
            pretest.update(listed[position] for position in from_json(positions))
        self.revisions: dict[int, Revision] = {
            each.pk: each for each in rows_in(Revision.objects.all(), "pk", sorted(ids))
        }
        self.pretest_items = {self.revisions[pk].item_id for pk in pretest}

    def add(self, batch: ResponseBatch, revisions: Sequence[Revision], pretest: set[int] | None) -> Stored:
        """With no `pretest`, items have the roles that they had in the earlier sittings."""
        sittings = _Sittings(batch, revisions, self.pretest_items if pretest is None else pretest)
        ids, details = self._candidate_ids(batch.candidates), batch.details
        numbers = {ids[code]: number for number, code in enumerate(batch.candidates) if code in ids}
        repeated = self._compare(sittings, numbers, revisions, with_roles=pretest is not None)
        updated = self._update_candidates(
            {ids[code]: record for code, record in details.items() if code in ids}, repeated
        )
        returning = {pk: number for pk, number in numbers.items() if pk not in repeated}
        warnings = list(self._copies(sittings, returning))
        earlier = Sitting.objects.exclude(status=SittingStatus.VOIDED).filter(
            administration__held_on__lte=self.administration.held_on
        )
        attempts: dict[int, list[int]] = defaultdict(list)
        for pk, attempt in rows_in(earlier.values_list("candidate", "attempt"), "candidate", returning):
            attempts[pk].append(attempt)

        unknown = CandidateRecord()
        new = [code for code in batch.candidates if code not in ids]
        people = ((code, _json(details.get(code, unknown).attributes)) for code in new)
        last = Candidate.objects.aggregate(last=Max("pk", default=0))["last"]
        insert_rows(Candidate(bank=self.administration.bank), ["code", "attributes"], people)
        ids |= self.candidates.filter(pk__gt=last).values_list("code", "pk")
        # In order, they fill the index faster.
        sitting_ids = iter(sorted(uuid.uuid4().hex for _ in batch.candidates))

        def rows() -> Iterator[tuple[Any, ...]]:
            for number, code in enumerate(batch.candidates):
                if (pk := ids[code]) not in repeated:
                    before = attempts.get(pk, ())
                    attempt = details.get(code, unknown).attempt or max([len(before), *before]) + 1
                    yield next(sitting_ids), pk, attempt, *map(_json, sittings[number])

        # Midday falls on the same date in nearly every time zone.
        sat_at = timezone.make_aware(datetime.combine(self.administration.held_on, time(12)))
        template = Sitting(administration=self.administration, sat_at=sat_at)
        insert_rows(template, ["id", "candidate", "attempt", *_ARRAYS], rows())
        return Stored(len(batch.candidates) - len(repeated), updated, warnings)

    def _candidate_ids(self, codes: Sequence[str]) -> dict[str, int]:
        rows = self.candidates.values_list("code", "pk")
        if rows.count() > _LOOKUP_COST * len(codes):
            return dict(rows_in(rows, "code", codes))
        wanted = set(codes)
        return {code: pk for code, pk in rows.iterator() if code in wanted}

    def _compare(
        self, sittings: _Sittings, numbers: Mapping[int, int], revisions: Sequence[Revision], *, with_roles: bool
    ) -> dict[int, tuple[uuid.UUID, int]]:
        """The id and attempt of each of these candidates' stored sittings. Refuses any that the file would change."""
        item_of = {each.pk: each.item_id for each in (*self.revisions.values(), *revisions)}
        codes = dict(zip((each.item_id for each in revisions), sittings.batch.items, strict=True))
        stored = self.administration.sittings.values_list(
            "candidate", "pk", "attempt", *(Cast(name, TextField()) for name in _ARRAYS)
        )
        repeated = {}
        problems: list[Problem] = []
        for candidate, pk, attempt, *texts in rows_in(stored, "candidate", numbers):
            repeated[candidate] = pk, attempt
            number = numbers[candidate]
            old, new = tuple(map(from_json, texts)), sittings[number]
            if old != new and len(problems) <= MAX_PROBLEMS_LISTED:
                row, code = sittings.batch.row(number), sittings.batch.candidates[number]
                for item, value, change in _changes(_by_item(old, item_of), _by_item(new, item_of), with_roles):
                    reason = f"{code} already has a sitting {change}, and a stored sitting never changes"
                    problems.append(Problem(reason, row, codes.get(item), value))
        refuse_problems(sittings.batch.source, problems)
        return repeated

    def _update_candidates(
        self, details: Mapping[int, CandidateRecord], repeated: Mapping[int, tuple[uuid.UUID, int]]
    ) -> int:
        changed = []
        for candidate in rows_in(self.candidates.all(), "pk", details):
            if not details[candidate.pk].attributes.items() <= candidate.attributes.items():
                candidate.attributes |= details[candidate.pk].attributes
                changed.append(candidate)
        update_rows(Candidate, changed, ["attributes"])
        renumbered = {
            candidate: (pk, attempt)
            for candidate, (pk, stored) in repeated.items()
            if candidate in details and (attempt := details[candidate].attempt) not in (None, stored)
        }
        for pk, attempt in renumbered.values():
            Sitting.objects.filter(pk=pk).update(attempt=attempt)
        return len({candidate.pk for candidate in changed} | renumbered.keys())

    def _copies(self, sittings: _Sittings, returning: Mapping[int, int]) -> Iterator[str]:
        """A warning if returning candidates answered just as they did in another administration."""
        sample = list(returning)[:_SAMPLED_FOR_COPIES]
        earlier = Sitting.objects.filter(candidate__in=sample).exclude(status=SittingStatus.VOIDED)
        copied = Counter(
            code
            for code, candidate, *arrays in earlier.values_list("administration__code", "candidate", *_ARRAYS[:2])
            if tuple(arrays) == sittings[returning[candidate]][:2]
        )
        for code, times in copied.items():
            if times >= len(sample):
                yield f"These responses repeat those of {code}. Analysing both together would count them twice."


def _json(value: object) -> str:
    return to_json(value).decode()


def _by_item(arrays: tuple[Any, ...], item_of: Mapping[int, int]) -> dict[int, tuple[str, float | None, bool]]:
    """Each item's answer as a file has it, its time, and whether it is a pretest item."""
    revisions, answers, seconds, pretest = arrays
    marks = {OMITTED: "-", NOT_REACHED: "NR"}
    times = dict(enumerate(seconds))
    return {
        item_of[revision]: (marks.get(answer, str(answer)), times.get(position), position in pretest)
        for position, (revision, answer) in enumerate(zip(revisions, answers, strict=False))
    }


def _changes(
    old: Mapping[int, tuple[str, float | None, bool]],
    new: Mapping[int, tuple[str, float | None, bool]],
    with_roles: bool,
) -> Iterator[tuple[int, str, str]]:
    """The item, the file's value, and what the stored sitting has instead. A file need not repeat times or roles."""
    absent = ("", None, False)
    for item in {**new, **old}:
        (was, old_time, was_pretest), (answer, new_time, is_pretest) = old.get(item, absent), new.get(item, absent)
        if was != answer:
            yield item, answer, f"with the answer {was!r}" if was else "without this item"
        elif new_time not in (None, old_time):
            yield item, str(new_time), "with another time" if old_time is not None else "without this time"
        elif with_roles and was_pretest != is_pretest:
            yield item, answer, f"in which this is a {'pretest' if was_pretest else 'scored'} item"
