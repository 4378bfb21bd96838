"""What the latest drift run says of some items, for other pages."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from analysis.linking.drift.tracks import Track, track_key
from analysis.linking.kinds import DRIFT
from itembank.admin.extensions import Content
from itembank.models import Bank, Item, Run, RunStatus
from itembank.reports.description import Chart, Guide, Section, Text

# A drift run may cover only some administrations, so an item's page looks through a few.
_RUNS_SEARCHED = 5


def drift_runs(bank: Bank) -> QuerySet[Run]:
    """The latest first."""
    return bank.runs.filter(kind=DRIFT, status=RunStatus.DONE).order_by("-pk")


def drift_panel(request: HttpRequest, item: Item) -> Iterator[Content]:
    if (revision := item.live or item.latest) is None:
        return
    for run in drift_runs(item.bank).values_list("pk", flat=True)[:_RUNS_SEARCHED]:
        stored, periods = Run.objects.values_list(f"result__tracks__{track_key(revision)}", "result__periods").get(
            pk=run
        )
        if stored:
            yield Section("Drift", _blocks(run, Track(**stored), periods))
            return


def _blocks(run: int, track: Track, periods: list[dict[str, Any]]) -> list[Text | Chart]:
    verdict = f"Flagged: {track.flag}." if track.flag else "Not flagged."
    finding = (
        f"{verdict} Run {run} found a displacement of {track.displacements[-1]:+.2f} "
        f"(error {track.errors[-1]:.2f}) in {periods[track.periods[-1]]['name']}."
    )
    guide = Guide("y", track.bank_difficulty, "The bank's value then")
    chart = Chart("Difficulty over time", "Period", "Difficulty", [track.series(periods)], [guide], "95% intervals.")
    return [Text(finding, track.tone), chart]
