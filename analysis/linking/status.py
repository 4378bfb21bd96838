"""Whether the bank's values of some items can be trusted, in a few words."""

from collections.abc import Collection

from analysis.linking.drift.status import drift_runs
from analysis.linking.drift.tracks import Track
from analysis.linking.history import scale_history
from analysis.linking.history_report import history_verdict
from itembank.actors import OPERATOR
from itembank.errors import name_some
from itembank.models import Bank
from itembank.reports.description import Text, Tone

_GRAVITY: list[Tone] = ["good", "neutral", "caution", "bad"]


def link_status(bank: Bank, item_codes: Collection[str]) -> Text:
    """The state of the bank's links, and the drift of these items, for a study that takes parameters as true."""
    parts = [_drift(bank, set(item_codes))]
    if bank.scale_run_id:
        parts.append(history_verdict(scale_history(OPERATOR, bank)))
    return Text(" ".join(part.text for part in parts), max((part.tone for part in parts), key=_GRAVITY.index))


def _drift(bank: Bank, codes: set[str]) -> Text:
    if (run := drift_runs(bank).first()) is None:
        return Text("Drift has not been checked.")
    tracks = [Track(**track) for track in run.result["tracks"].values() if track["item"] in codes]
    checked = f"{run} ({run.created_at:%Y-%m-%d}) checked {len(tracks):,} of these {len(codes):,} items for drift"
    if not (flagged := sorted((track for track in tracks if track.flag), key=lambda track: track.flag)):
        return Text(f"{checked}, and flagged none.", "good" if tracks else "neutral")
    names = name_some([f"{track.item} ({track.flag})" for track in flagged], limit=10)
    return Text(f"{checked}, and flagged {names}.", flagged[0].tone)
