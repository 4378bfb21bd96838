"""What should make someone think twice about a link."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from analysis import irt
from analysis.irt.linking.screening import FEWEST_TO_JUDGE, reaches
from analysis.linking.evidence import Evidence

_CONTENT_GAP = 0.15
# In standard deviations of the form's difficulties.
_DIFFICULTY_GAP = 0.5


def doubts(evidence: Evidence, link: irt.Link) -> Iterator[str]:
    """Faults so grave that the link is approved only with a recorded reason."""
    if len(link.anchors) < FEWEST_TO_JUDGE:
        yield f"With fewer than {FEWEST_TO_JUDGE} anchors, one that has drifted cannot be told from the others."
        return
    statistics, size = evidence.statistics(link), evidence.thresholds.drift_act
    moved = reaches(statistics.displacement, statistics.errors, size)
    if moved.mean() > 0.5:
        yield (
            f"{moved.sum():,} of the {len(moved):,} common items are displaced by {size:g} or more. Check that the "
            "codes name the same items, with the same keys, as in the bank."
        )


def cautions(evidence: Evidence, link: irt.Link) -> Iterator[str]:
    limits, count, common = evidence.thresholds, len(link.anchors), len(evidence.base)
    if count < limits.min_anchors:
        yield f"The link has fewer than {limits.min_anchors} anchors: {count}."
    if (length := evidence.layout.length) and count < limits.min_anchor_share * length:
        yield f"The anchors are {count / length:.0%} of the form, which is under {limits.min_anchor_share:.0%}."
    if common - count > limits.max_dropped_share * common:
        yield f"{common - count:,} of {common:,} common items are dropped, more than {limits.max_dropped_share:.0%}."
    for area, (of_form, of_anchors) in content_shares(evidence, link).items():
        if abs(of_form - of_anchors) > _CONTENT_GAP:
            yield f"{area} is {of_form:.0%} of the test, but {of_anchors:.0%} of the anchors."
    form, anchors = difficulties(evidence, link)
    if len(form) > 1 and len(anchors) and abs(gap := anchors.mean() - form.mean()) > _DIFFICULTY_GAP * form.std():
        yield f"The anchors are {'harder' if gap > 0 else 'easier'} than the test, by {abs(gap):.2f} on average."


def content_shares(evidence: Evidence, link: irt.Link) -> dict[str, tuple[float, float]]:
    """Each content area's share of the scored items, and of the anchors that are scored."""
    areas = evidence.layout.scored
    form, anchors = Counter(areas.values()), Counter(areas[code] for code in link.anchors if code in areas)
    if not anchors or not any(form):
        return {}
    return {
        area or "No content code": (form[area] / form.total(), anchors[area] / anchors.total()) for area in sorted(form)
    }


def difficulties(evidence: Evidence, link: irt.Link) -> tuple[np.ndarray, np.ndarray]:
    """Of the scored items and of the anchors, on the bank's scale."""
    usable = evidence.fit.usable
    groups = ([code for code in codes if code in usable] for codes in (evidence.layout.scored, link.anchors))
    form, anchors = (link.slope * usable.select(codes).difficulty + link.intercept for codes in groups)
    return form[np.isfinite(form)], anchors[np.isfinite(anchors)]
