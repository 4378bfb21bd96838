"""Who chose each option, and whether a distractor behaves like the key."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Flags, Floats, Integers
from analysis.irt.diagnostics import tallies
from analysis.irt.diagnostics.classical import correlation
from analysis.irt.diagnostics.criterion import Criterion
from analysis.irt.diagnostics.tallies import ratio, root
from analysis.irt.scores import Scores
from itembank.errors import Refusal

SCORE_GROUPS = 5
# A distractor behaves like the key when its correlation is this many standard errors above 0, and above the key's.
Z_ABOVE_ZERO, Z_ABOVE_KEY = 2.33, 1.28


@dataclass(frozen=True)
class OptionStatistics:
    """Arrays are items x options, except where stated.

    `correlation` is that of choosing the option with ability on the other items, and `credit` is the mean score that
    the option earned. `by_group` is items x options x score groups, from the weakest up: the share of the group that
    chose it. For each item, `rival` is the best distractor if it correlates positively and above the item's score,
    and otherwise -1; `behaves_like_key` says that chance does not explain it.
    """

    counts: Integers
    proportion: Floats
    mean_ability: Floats
    correlation: Floats
    credit: Floats
    by_group: Floats
    rival: Integers
    behaves_like_key: Flags


def option_statistics(
    scores: Scores | ArrayLike,
    choices: Scores | ArrayLike,
    *,
    scored: ArrayLike | None = None,
    theta: ArrayLike | None = None,
) -> OptionStatistics:
    """Option tables and the key check.

    `choices` has an option's number wherever `scores` has a score. Number the options from 1; 0 stands for an answer
    that is no option, such as an omission. `scored` and `theta` are as in `classical_statistics`.
    """
    criterion = Criterion.of(scores, scored=scored, theta=theta)
    return describe_options(criterion, checked_choices(criterion.scores, choices))


def checked_choices(scores: Scores, choices: Scores | ArrayLike) -> Scores:
    choices = Scores.of(choices)
    if not (np.array_equal(choices.starts, scores.starts) and np.array_equal(choices.items, scores.items)):
        raise Refusal("`choices` needs an entry wherever there is a score, and nowhere else.")
    return replace(scores, values=choices.values)


def describe_options(criterion: Criterion, choices: Scores) -> OptionStatistics:
    scores = criterion.scores
    counts, earned, _ = tallies.category_moments(choices, scores.values.astype(float))
    ability = tallies.category_moments(choices, tallies.per_response(scores, criterion.ability))
    rest = tallies.category_moments(choices, criterion.rest)
    options = np.arange(counts.shape[1])
    correlations = np.column_stack([correlation(rest, (options == option).astype(float)) for option in options])
    in_groups = tallies.count_in_cells(choices, criterion.quantile_groups(SCORE_GROUPS), SCORE_GROUPS)
    proportion = ratio(counts, counts.sum(axis=1, keepdims=True))

    distractors = np.where((earned == 0) & (options > 0), np.nan_to_num(correlations), 0)
    rival, best = distractors.argmax(axis=1), distractors.max(axis=1)
    # A key that nobody chose has no correlation, and any distractor may beat it.
    key = np.nan_to_num(correlation(tallies.category_moments(scores, criterion.rest), np.arange(criterion.width)))
    right = np.where(earned > 0, proportion, 0).sum(axis=1)
    drawn = np.take_along_axis(proportion, rival[:, None], axis=1)[:, 0]
    # Choosing one option excludes the other, which widens the error of their difference.
    exclusion = np.nan_to_num(root(ratio(right * drawn, (1 - right) * (1 - drawn))))
    precision = root(rest[0].sum(axis=1) - 1)
    beats_key = best > np.maximum(key, 0)
    clearly = (best * precision > Z_ABOVE_ZERO) & ((best - key) * precision > Z_ABOVE_KEY * root(2 + 2 * exclusion))
    return OptionStatistics(
        counts=counts.astype(np.int64),
        proportion=proportion,
        mean_ability=ratio(ability[1], ability[0]),
        correlation=correlations,
        credit=ratio(earned, counts),
        by_group=ratio(in_groups, in_groups.sum(axis=2, keepdims=True)).transpose(0, 2, 1),
        rival=np.where(beats_key, rival, -1),
        behaves_like_key=beats_key & clearly,
    )
