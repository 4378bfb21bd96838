"""Links through common items."""

from collections.abc import Iterable
from itertools import compress

from analysis.irt.arrays import Flags
from analysis.irt.items import Items
from analysis.irt.linking.anchors import Anchors, Solution
from analysis.irt.linking.characteristic import match_curves
from analysis.irt.linking.methods import CURVE_METHODS, METHODS, check_method
from analysis.irt.linking.moments import match_moments
from analysis.irt.linking.transformation import Link
from analysis.irt.population import Population
from itembank.errors import Refusal


def link(
    new: Items,
    base: Items,
    method: str = "stocking-lord",
    *,
    exclude: Iterable[str] = (),
    population: Population | None = None,
) -> Link:
    """Find theta_base = slope * theta_new + intercept from the items whose codes are in both calibrations.

    `exclude` names common items to leave out. The curve methods take their loss over `population`, by default
    41 normally weighted points on -4..4 of the base scale. Where a common item is Rasch or partial credit in
    both calibrations, they have the same unit and the slope is 1.

    Standard errors come from those of the items by the delta method (Ogasawara, 2000, 2001), taking different
    items as independent and a value with no standard error as exact. They are the errors of the items' place
    on the base scale, so they leave out how far each sample's mean and SD are from its population's.
    """
    check_method(method)
    anchors = Anchors.between(new, base)
    return link_anchors(anchors, anchors.without(exclude), method, population)


def compare_links(
    new: Items, base: Items, *, exclude: Iterable[str] = (), population: Population | None = None
) -> dict[str, Link | Refusal]:
    """`link` by every method, with the refusal in place of a link where these anchors cannot support a method."""
    anchors = Anchors.between(new, base)
    kept = anchors.without(exclude)
    links: dict[str, Link | Refusal] = {}
    for method in METHODS:
        try:
            links[method] = link_anchors(anchors, kept, method, population)
        except Refusal as refusal:
            links[method] = refusal
    return links


def solve(anchors: Anchors, kept: Flags, method: str, population: Population | None) -> Solution:
    if method in CURVE_METHODS:
        return match_curves(anchors, kept, method, population or Population.normal())
    return match_moments(anchors, kept, method)


def link_anchors(anchors: Anchors, kept: Flags, method: str, population: Population | None) -> Link:
    new, base = anchors.new, anchors.base
    slope, intercept, pull, notes = solve(anchors, kept, method, population)
    covariance = None
    if (new.has_errors | base.has_errors)[kept].any():
        shares = new.covariances(lambda moved: pull(moved, base)) + base.covariances(lambda moved: pull(new, moved))
        total = shares[kept].sum(axis=0)
        if anchors.same_unit:
            total[0, :] = total[:, 0] = 0.0
        covariance = total.tolist()
    return Link(method, slope, intercept, covariance, tuple(compress(anchors.codes, kept)), anchors.notes + notes)
