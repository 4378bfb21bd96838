"""Links that rest on the candidates: the same people, or equivalent groups, have one distribution of ability."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Floats
from analysis.irt.item import UNIT_SLOPE_MODELS
from analysis.irt.items import Items
from analysis.irt.linking.methods import GROUP_DESIGNS, MIN_CANDIDATES
from analysis.irt.linking.transformation import Link
from analysis.irt.population import Population
from analysis.irt.scores import Scores
from analysis.irt.scoring.abilities import estimate_abilities, posteriors
from itembank.errors import Refusal

_POINTS = 81
_MAX_CYCLES = 2000

ASSUMPTIONS = {
    "common-persons": (
        "This link assumes that the common candidates' abilities did not change between the two tests. It is biased "
        "if they studied in between, or sat again because they had failed."
    ),
    "single-group": "This link assumes that practice and fatigue did not favour one of the two tests.",
    "equivalent-groups": (
        "This link assumes that the two groups are equally able, as when forms are handed out at random. "
        "Any real difference between them is put down to the items."
    ),
}


class _Distribution(NamedTuple):
    """`influence` is candidates x 2: each one's first-order effect on the mean and the standard deviation."""

    mean: float
    sd: float
    influence: Floats


def link_groups(
    new: Items, new_scores: Scores | ArrayLike, base: Items, base_scores: Scores | ArrayLike, *, design: str
) -> Link:
    """Match the mean and standard deviation of ability on two calibrations that need share no item.

    Under `common-persons` and `single-group`, the rows of the two score matrices are the same candidates in the
    same order, and only those with responses in both count. Under `equivalent-groups` they are different people.
    The moments are those of the latent distribution, by marginal maximum likelihood: the spread of ability
    estimates would also hold each test's error of measurement. Standard errors reflect the sampling of candidates.
    """
    if design not in GROUP_DESIGNS:
        raise Refusal(f"The design must be one of {', '.join(GROUP_DESIGNS)}, not {design!r}.")
    paired = design != "equivalent-groups"
    new_scores, base_scores = _respondents(Scores.of(new_scores), Scores.of(base_scores), paired)
    ours, theirs = _distribution(new_scores, new), _distribution(base_scores, base)
    rasch = all(item.model in UNIT_SLOPE_MODELS for item in (*new, *base))
    slope = 1.0 if rasch else theirs.sd / ours.sd
    per_mean, per_sd = np.array([0.0, 1.0]), np.array([1.0, -ours.mean]) / ours.sd * (not rasch)
    from_base = theirs.influence @ [per_mean, per_sd]
    from_new = -slope * ours.influence @ [per_mean, per_sd]
    effects = from_base + from_new if paired else np.vstack([from_base, from_new])
    covariance = (effects.T @ effects).tolist()
    return Link(design, slope, theirs.mean - slope * ours.mean, covariance, notes=(ASSUMPTIONS[design],))


def _respondents(new: Scores, base: Scores, paired: bool) -> tuple[Scores, Scores]:
    in_new, in_base = np.diff(new.starts) > 0, np.diff(base.starts) > 0
    if paired:
        if len(in_new) != len(in_base):
            raise Refusal(f"The same candidates need the same rows, but there are {len(in_new)} and {len(in_base)}.")
        in_new = in_base = in_new & in_base
    if (fewest := min(in_new.sum(), in_base.sum())) < MIN_CANDIDATES:
        raise Refusal(f"A link through candidates needs at least {MIN_CANDIDATES} on each test, not {fewest}.")
    return new.keep_candidates(in_new), base.keep_candidates(in_base)


def _distribution(scores: Scores, items: Items) -> _Distribution:
    rough = estimate_abilities(scores, items, "wle").theta
    mean, sd = float(rough.mean()), max(float(rough.std()), 1e-3)
    theta = mean + sd * np.linspace(-6, 6, _POINTS)
    likelihoods = posteriors(scores, items, Population.weighted(theta, np.ones(_POINTS)))
    for _ in range(_MAX_CYCLES):
        z = (theta - mean) / sd
        sums = likelihoods @ (np.exp(-z * z / 2)[:, None] * np.vander(z, 5, increasing=True))
        moments = sums[:, 1:] / sums[:, :1]  # Each posterior's first four moments of z.
        shift, square = moments[:, :2].mean(axis=0)
        stretch = np.sqrt(square - shift**2)
        mean, sd = mean + sd * shift, sd * stretch
        if not sd > theta[1] - theta[0]:
            break
        if max(abs(shift), abs(stretch - 1)) < 1e-8:
            return _Distribution(float(mean), float(sd), sd * _influence(moments))
    raise Refusal("The candidates' abilities vary too little, or the test is too short, to link through them.")


def _influence(moments: Floats) -> Floats:
    """Scores times the inverse of the observed information (Louis, 1982), for a standard normal."""
    first, second, third, fourth = moments.T
    skew = (third - first * second).sum()
    missing = np.array([[(second - first**2).sum(), skew], [skew, (fourth - second**2).sum()]])
    return np.column_stack([first, second - 1]) @ np.linalg.inv(len(moments) * np.diag([1.0, 2.0]) - missing)
