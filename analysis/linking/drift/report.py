"""The report of a drift run."""

from typing import Any

from django.urls import reverse

from analysis.irt.linking.screening import reaches
from analysis.linking.drift.tracks import Track
from itembank.models import Run
from itembank.reports.description import Block, Chart, Column, Link, Report, Section, Table, Text

_MOST_DRAWN = 12
_MOST_LISTED = 1000


def ranked_tracks(run: Run) -> list[Track]:
    """Flagged items first, then by the size of the latest displacement."""
    tracks = [Track(**track) for track in run.result["tracks"].values()]
    return sorted(tracks, key=lambda track: (not track.flag, -abs(track.displacements[-1]), track.item))


def drift_report(run: Run) -> Report:
    periods, watch, act = run.result["periods"], run.result["watch"], run.result["act"]
    tracks = ranked_tracks(run)
    flagged = [track for track in tracks if track.flag]
    revalued = [track for track in tracks if not track.flag and any(track.flags) and reaches(*track.change, watch)]
    rule = f"Watch: a significant displacement of {watch:g} or more. Act: {act:g} or more. Negative is easier."
    sections = [
        Section("Items that no longer match the bank", _blocks(flagged, periods, rule)),
        Section(
            "Items that moved earlier",
            _blocks(revalued, periods, "These changed over time, but now agree with the bank's current values."),
        ),
        Section("Periods", [_periods_table(periods)]),
        Section("All items", [_tracks_table(tracks, periods, rule)]),
    ]
    return Report("Drift", _summary(tracks, flagged, revalued), [section for section in sections if section.blocks])


def _summary(tracks: list[Track], flagged: list[Track], revalued: list[Track]) -> Text:
    to_act = sum(track.flag == "act" for track in flagged)
    earlier = f" Items that moved earlier, and now agree with the bank's values: {len(revalued):,}." if revalued else ""
    if not flagged:
        return Text(f"None of {len(tracks):,} items has drifted from the bank's current values.{earlier}", "good")
    return Text(
        f"Of {len(tracks):,} items, {to_act:,} to act on and {len(flagged) - to_act:,} to watch have drifted from "
        f"the bank's current values. The worst is {flagged[0].item}, by {flagged[0].displacements[-1]:+.2f}.{earlier}",
        "bad" if to_act else "caution",
    )


def _blocks(tracks: list[Track], periods: list[dict[str, Any]], note: str) -> list[Block]:
    if not tracks:
        return []
    chart = Chart(
        "Difficulty over time",
        "Period",
        "Difficulty on the bank's scale",
        [track.series(periods) for track in tracks[:_MOST_DRAWN]],
        note="Bars are 95% intervals." + (f" The first {_MOST_DRAWN} are drawn." if len(tracks) > _MOST_DRAWN else ""),
    )
    return [chart, _tracks_table(tracks, periods, note)]


def _tracks_table(tracks: list[Track], periods: list[dict[str, Any]], note: str) -> Table:
    listed = tracks[:_MOST_LISTED]
    if len(listed) < len(tracks):
        note += f" The {_MOST_LISTED:,} most displaced of {len(tracks):,} are listed; `drift --json` gives them all."
    return Table(
        "Latest displacement",
        ["Item", "Flag", "Bank's difficulty", "Displacement", "Error", "Responses", "Period", "Change since first"],
        [
            [
                Link(track.item, reverse("admin:itembank_item_change", args=[track.item_id])),
                track.flag,
                track.bank_difficulty,
                track.displacements[-1],
                track.errors[-1],
                track.responses[-1],
                periods[track.periods[-1]]["name"],
                track.change[0] if len(track.periods) > 1 else None,
            ]
            for track in listed
        ],
        note,
        [track.tone for track in listed],
    )


def _periods_table(periods: list[dict[str, Any]]) -> Table:
    keys = ("name", "day", "candidates", "mean", "sd", "items", "flagged")
    return Table(
        "Candidates and items in each period",
        ["Period", "Name", "Date", "Candidates", Column("Mean ability", 2), Column("SD", 2), "Items", "Displaced"],
        [[number, *(period[key] for key in keys)] for number, period in enumerate(periods, 1)],
    )
