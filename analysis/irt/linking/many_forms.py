"""Many calibrations onto one scale at once, and one set of values for the items that they share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analysis.irt.arrays import Floats, Integers
from analysis.irt.item import UNIT_SLOPE_MODELS, Item
from analysis.irt.items import Items
from analysis.irt.linking.anchors import Estimates, check_numbers
from analysis.irt.linking.transformation import Link
from itembank.errors import Refusal, name_some

MAX_FORMS = 300


@dataclass(frozen=True)
class JointLink:
    """Each form's link onto the base form's scale, and every item on that scale, averaged over its forms."""

    links: dict[str, Link]
    items: Items


def link_forms(forms: Mapping[str, Items], base: str, *, exclude: Iterable[str] = ()) -> JointLink:
    """Link every form to the scale of `base` by least squares over all the items that any two share.

    This is Haberman's (2009) method. For item j on form t, log a_jt = log A_t + log a_j is fitted first, and then
    A_t b_jt + B_t = b_j, in which each step or threshold counts once. A form need only be connected to the base
    through other forms, as the levels of a vertical scale are. Standard errors are as for `link`.
    """
    if base not in forms:
        raise Refusal(f"The base form {base!r} is not one of the forms.")
    if not 2 <= len(forms) <= MAX_FORMS:
        raise Refusal(f"From 2 to {MAX_FORMS} forms can be linked at once, not {len(forms):,}.")
    names = [base, *(name for name in forms if name != base)]
    uses = _shared_uses([forms[name] for name in names], set(exclude))
    form, item = (np.array([use[column] for use in uses], dtype=np.int64) for column in (0, 1))
    _check_connected(names, form, item)
    check_numbers(estimate for _, _, estimate in uses)
    estimates = Estimates(Items(replace(estimate, code=str(row)) for row, (_, _, estimate) in enumerate(uses)))
    steps = np.isfinite(estimates.locations).sum(axis=1).astype(float)
    to_log_slopes, to_shifts = _form_effects(form, item, np.ones(len(uses))), _form_effects(form, item, steps)
    if all(estimate.model in UNIT_SLOPE_MODELS for estimate in estimates.items):
        to_log_slopes[:] = 0.0
    slopes = np.exp(to_log_slopes @ np.log(np.abs(estimates.slopes)))
    scaled = slopes[form] * estimates.difficulty
    intercepts = -to_shifts @ scaled

    covariances = estimates.covariances(lambda e: np.column_stack([np.log(np.abs(e.slopes)), e.difficulty]))
    through_slopes = -((to_shifts * scaled) @ _indicators(form)) @ to_log_slopes
    links = {}
    for t, name in enumerate(names):
        jacobians = np.array(
            [[slopes[t] * to_log_slopes[t], np.zeros(len(uses))], [through_slopes[t], -to_shifts[t] * slopes[form]]]
        ).transpose(2, 0, 1)
        covariance = (jacobians @ covariances @ jacobians.transpose(0, 2, 1)).sum(axis=0)
        links[name] = Link(
            "least-squares",
            float(slopes[t]),
            float(intercepts[t]) + 0.0,
            covariance.tolist() if estimates.has_errors.any() else None,
            tuple(uses[row][2].code for row in np.flatnonzero(form == t)),
        )
    return JointLink({name: links[name] for name in forms}, average_items([links[n].apply(forms[n]) for n in names]))


def average_items(calibrations: Sequence[Items]) -> Items:
    """Every item once, from calibrations that are on one scale.

    Estimates are weighted by their numbers of responses where all have one, and otherwise equally. One whose
    model or parameters differ in kind from the item's first is ignored.
    """
    by_code: dict[str, list[Item]] = defaultdict(list)
    for items in calibrations:
        for item in items:
            found = by_code[item.code]
            if not found or (found[0].model, found[0].values.keys()) == (item.model, item.values.keys()):
                found.append(item)
    return Items(found[0] if len(found) == 1 else _average(found) for found in by_code.values())


def _average(estimates: list[Item]) -> Item:
    counts = [item.responses or 0 for item in estimates]
    total = sum(counts) if all(counts) else None
    shares = [(count / total if total else 1 / len(counts), e) for count, e in zip(counts, estimates, strict=True)]
    first = estimates[0]
    # Averaged as offsets from the first, so that a fixed value such as a Rasch slope stays exact.
    values = {name: own + sum(w * (e.values[name] - own) for w, e in shares) for name, own in first.values.items()}
    names = [name for name in first.errors if all(name in item.errors for item in estimates)]

    def covariance(one: str, other: str) -> float:
        return sum(w * w * e.errors[one] * e.errors[other] * e.correlation(one, other) for w, e in shares)

    errors = {name: covariance(name, name) ** 0.5 for name in names}
    correlations = {
        f"{one},{other}": covariance(one, other) / (errors[one] * errors[other])
        for one in names
        for other in names
        if one < other and covariance(one, other)
    }
    return Item(first.code, first.model, values, errors, correlations, total)


def _shared_uses(forms: list[Items], excluded: set[str]) -> list[tuple[int, int, Item]]:
    """(form, item, estimate) for each use of an item that is on several forms with as many categories."""
    uses = [(t, (e.code, len(e.category_scores)), e) for t, items in enumerate(forms) for e in items]
    times = Counter(key for _, key, _ in uses if key[0] not in excluded)
    numbers = {key: number for number, key in enumerate(key for key in times if times[key] > 1)}
    return [(t, numbers[key], estimate) for t, key, estimate in uses if key in numbers]


def _check_connected(names: list[str], form: Integers, item: Integers) -> None:
    holds = sparse.csr_array((np.ones(len(form)), (form, item)), shape=(len(names), len(form) + 1))
    _, parts = connected_components(holds @ holds.T)
    if apart := [name for name, part in zip(names, parts, strict=True) if part != parts[0]]:
        raise Refusal(f"No chain of common items connects these forms to {names[0]}: {name_some(apart)}.")


def _indicators(labels: Integers) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(labels)), (np.arange(len(labels)), labels)))


def _form_effects(form: Integers, item: Integers, weights: Floats) -> Floats:
    """Forms x uses: the matrix that gives the form effects in y = item + form, with the first form's at 0."""
    by_form, by_item = _indicators(form), _indicators(item)
    item_means = (by_form.T @ by_item).toarray() / np.bincount(item)
    centred = ((by_form.T.toarray() - item_means[:, item]) * weights)[1:]
    return np.vstack([np.zeros(len(form)), np.linalg.solve((centred @ by_form)[:, 1:], centred)])
