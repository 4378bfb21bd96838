"""Links through the candidates of another administration, for a test that has no anchors."""

import numpy as np

from analysis import irt
from analysis.calibration.fit import Fit
from analysis.calibration.source import FitSource
from analysis.irt.arrays import Integers
from analysis.linking.scale import calibrated_responses
from analysis.loading.responses import load_responses
from itembank.errors import Refusal
from itembank.plain import content_hash


def link_through_candidates(source: FitSource, fit: Fit, design: str, through: str) -> tuple[irt.Link, str]:
    """The link, and a hash of the other administration's responses and parameters."""
    if through in source.settings.administrations:
        raise Refusal(f"{through} cannot be linked through itself.")
    other = load_responses([source.job.actor.find(source.bank.administrations.all(), code=through)])
    base_scores, base, _ = calibrated_responses(other)
    usable, codes = fit.usable, source.responses.codes
    new_scores = source.scores().keep_items(np.array([code in usable for code in codes]))
    if design != "equivalent-groups":
        ours, theirs = source.responses.candidate_ids, other.candidate_ids
        common, our_rows, their_rows = np.intersect1d(ours, theirs, return_indices=True)
        if design == "single-group" and len(common) < len(np.unique(ours)):
            raise Refusal(
                f"Only {len(common):,} of the {len(np.unique(ours)):,} candidates also sat {through}, so they are not "
                "a single group. The design common-persons links through those who did."
            )
        new_scores, base_scores = _rows(new_scores, our_rows), _rows(base_scores, their_rows)
    new = usable.select(code for code in codes if code in usable)
    link = irt.link_groups(new, new_scores, base.items, base_scores, design=design)
    return link, content_hash(other.input_hash, base.input_hash)


def _rows(scores: irt.Scores, rows: Integers) -> irt.Scores:
    lengths = np.diff(scores.starts)[rows]
    starts = np.concatenate([[0], np.cumsum(lengths)])
    taken = np.repeat(scores.starts[rows] - starts[:-1], lengths) + np.arange(starts[-1])
    return irt.Scores(starts, scores.items[taken], scores.values[taken], scores.item_count)
