"""The drift run."""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef

from analysis import irt
from analysis.linking.drift.report import drift_report, ranked_tracks
from analysis.linking.drift.tracks import Track, track_key
from analysis.linking.scale import calibrated_responses, require_scale
from analysis.loading.responses import load_responses
from itembank.errors import Refusal
from itembank.models import Administration, Run, Sitting
from itembank.plain import content_hash
from itembank.reports.description import Report
from itembank.runs.kinds import Job, Outcome, Runner, RunSettings, Scope
from itembank.selection import Selection
from itembank.thresholds import Thresholds


class DriftSettings(RunSettings):
    # All that have sittings, when empty.
    administrations: list[str] = []
    selection: Selection = Selection()


@dataclass(frozen=True)
class _Period:
    name: str
    day: date
    administration: Administration
    selection: Selection


class DriftRunner(Runner[DriftSettings]):
    settings_class = DriftSettings

    def scope(self, job: Job[DriftSettings]) -> Scope:
        require_scale(job.bank)
        return Scope(", ".join(job.settings.administrations) or "all administrations", None, _administrations(job))

    def compute(self, job: Job[DriftSettings]) -> Outcome:
        thresholds = job.bank.thresholds
        wanted = [period for each in _administrations(job) for period in _periods(each, job.settings.selection)]
        periods: list[dict[str, Any]] = []
        tracks: dict[str, Track] = {}
        hashes, warnings = [], []
        for done, period in enumerate(sorted(wanted, key=lambda period: period.day)):
            job.progress(done / len(wanted), period.name)
            try:
                responses = load_responses([period.administration], period.selection)
                scores, parameters, revisions = calibrated_responses(responses)
                found = irt.estimate_displacements(scores, parameters.items, thresholds=thresholds)
            except Refusal as refusal:
                warnings.append(f"{period.name} is left out. {refusal}")
                continue
            flags = _flags(found, thresholds)
            for column in np.flatnonzero(found.responses):
                revision = revisions[column]
                start = Track(revision.item.code, revision.item_id, float(found.bank_difficulty[column]))
                track = tracks.setdefault(track_key(revision), start)
                track.periods.append(len(periods))
                track.displacements.append(round(float(found.displacement[column]), 4))
                track.errors.append(round(float(found.errors[column]), 4))
                track.responses.append(int(found.responses[column]))
                track.flags.append(flags[column])
            counts = {"items": np.count_nonzero(found.responses), "flagged": len(found.flagged)}
            group = {"candidates": len(responses.sitting_ids), "mean": found.mean, "sd": found.sd}
            periods.append({"name": period.name, "day": period.day, **group, **counts})
            hashes += [responses.input_hash, parameters.input_hash]
        if not periods:
            raise Refusal(" ".join(["There are no responses to items with approved parameters.", *warnings]))
        result = {"periods": periods, "tracks": tracks, "watch": thresholds.drift_watch, "act": thresholds.drift_act}
        return Outcome(result, content_hash(hashes), warnings)

    def report(self, run: Run) -> Report:
        return drift_report(run)

    def summary(self, run: Run) -> dict[str, Any]:
        names, tracks = [period["name"] for period in run.result["periods"]], ranked_tracks(run)
        return {
            "periods": run.result["periods"],
            **{flag: [track.item for track in tracks if track.flag == flag] for flag in ("watch", "act")},
            "items": [
                {
                    "item": track.item,
                    "flag": track.flag or None,
                    "bank_difficulty": track.bank_difficulty,
                    "periods": [names[period] for period in track.periods],
                    "displacements": track.displacements,
                    "errors": track.errors,
                }
                for track in tracks
            ],
        }


def _administrations(job: Job[DriftSettings]) -> list[Administration]:
    known = job.bank.administrations.all()
    if job.settings.administrations:
        return [job.actor.find(known, code=code) for code in dict.fromkeys(job.settings.administrations)]
    return list(known.filter(Exists(Sitting.objects.filter(administration=OuterRef("pk")))))


def _periods(administration: Administration, selection: Selection) -> Iterator[_Period]:
    """Adaptive testing goes on for months under one administration, so it is followed month by month."""
    if not administration.is_adaptive:
        yield _Period(administration.code, administration.held_on, administration, selection)
        return
    for month in selection.narrow(administration.sittings.all()).datetimes("sat_at", "month"):
        first, last = month.date(), month.date().replace(day=monthrange(month.year, month.month)[1])
        days = {"since": max(first, selection.since or first), "until": min(last, selection.until or last)}
        yield _Period(f"{administration} {month:%Y-%m}", first, administration, selection.model_copy(update=days))


def _flags(found: irt.Displacements, thresholds: Thresholds) -> list[str]:
    level = np.where(np.abs(found.displacement) >= thresholds.drift_act, "act", "watch")
    return np.where(np.isin(found.codes, found.flagged), level, "").tolist()


def warm() -> None:
    irt.estimate_displacements([[0], [1]], irt.Items([irt.Item("item", "rasch", {"a": 1.0, "b": 0.0, "c": 0.0})]))
