"""Design studies: one pool under other rules or at other sizes, on common random numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from analysis.irt.arrays import Progress
from cat.engine.conditions import Condition
from cat.engine.exposure import fewest_items, find_admission
from cat.engine.pool import Pool
from cat.engine.settling import Effort, checked_replications, fill, own_seed
from cat.engine.tally import Tally
from cat.engine.variations import POOL_SIZE, Changes, changed_rules, combinations, label
from cat.engine.weights import Weights
from itembank.errors import Refusal

AS_IT_IS = "As it is"
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Smallest:
    """`value` is None if the exam as it is misses the target. `tried` starts with that exam, then falls in size."""

    setting: str
    value: int | None
    accuracy: float
    max_exposure: float | None
    tried: list[Condition]


def study_design(
    pool: Pool,
    vary: Mapping[str, Sequence[Any]],
    *,
    weights: Weights | None = None,
    replications: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Condition]:
    """The pool as it is, then under each combination of the values in `vary`.

    Its keys are settings of the rules, such as `max_items` or `stop.z`, and `pool_size`.
    """
    grid = [{}, *filter(None, combinations(vary))]
    check_design(pool, grid)
    effort = Effort(replications, threads, progress)
    return [
        _try(pool, changes, weights, seed, effort.part(number, len(grid), label(changes) or AS_IT_IS))
        for number, changes in enumerate(grid)
    ]


def check_design(pool: Pool, grid: Sequence[Changes]) -> None:
    """Refuse a bad condition before any time is spent on the others."""
    held = int(pool.in_use.sum())
    for changes in grid:
        changed_rules(pool.rules, changes)
        size = changes.get(POOL_SIZE, held)
        if type(size) is not int or not 0 < size <= held:
            raise Refusal(f"pool_size must be a whole number from 1 to the pool's {held:,} items, not {size!r}.")


def smallest(
    pool: Pool,
    setting: Literal["pool_size", "max_items"],
    *,
    accuracy: float | None = None,
    max_exposure: float | None = None,
    weights: Weights | None = None,
    replications: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Smallest:
    """Find by bisection, to within 1%, the smallest pool or the shortest test that keeps a decision accuracy.

    A size is kept if the whole 95% interval of its accuracy reaches `accuracy`, the blueprint is always met, and no
    item's exposure passes `max_exposure`. By default the accuracy is today's, less the rules' tolerance.
    """
    rules, effort = pool.rules, Effort(replications, threads, progress)
    enough = int(pool.in_use.sum()) if setting == POOL_SIZE else rules.max_items
    too_few = fewest_items(rules) - 1 if setting == POOL_SIZE else _longest_minimum(pool)
    rounds = enough.bit_length() + 1
    tried: dict[int, Condition] = {}
    today = _try(pool, {}, weights, seed, effort.part(0, rounds, AS_IT_IS))
    target = today.marginal.decision_accuracy - rules.tolerances.decision_accuracy if accuracy is None else accuracy

    def keeps(found: Condition) -> bool:
        is_accurate = found.marginal.decision_accuracy - found.accuracy_margin >= target
        return is_accurate and not found.faults and found.marginal.highest_exposure <= (max_exposure or np.inf)

    if not keeps(today):
        return Smallest(setting, None, target, max_exposure, [today])
    while enough - too_few > max(enough // 100, 1):
        size = (enough + too_few) // 2
        changes: Changes = {setting: size}
        tried[size] = _try(pool, changes, weights, seed, effort.part(len(tried) + 1, rounds, label(changes)))
        enough, too_few = (size, too_few) if keeps(tried[size]) else (enough, size)
    return Smallest(setting, enough, target, max_exposure, [today, *(tried[size] for size in sorted(tried)[::-1])])


def _longest_minimum(pool: Pool) -> int:
    """A length at which the rules' own counts could no longer be met."""
    return max((group.least for group in pool.groups), default=1) - 1


def _try(pool: Pool, changes: Changes, weights: Weights | None, seed: int, effort: Effort) -> Condition:
    rules = changed_rules(pool.rules, changes)
    if weights is None or rules.population != pool.rules.population:
        weights = Weights.from_rules(rules)
    if changes:
        pool = pool.under(rules, _sample(pool, changes[POOL_SIZE]) if POOL_SIZE in changes else None)
    if rules.exposure and not len(pool.plan.admission):
        pool = pool.admitting(find_admission(pool, weights=weights, seed=seed, threads=effort.threads).admission)
    effort = effort._replace(replications=checked_replications(rules, effort.replications))
    tally = fill(Tally(pool, weights.theta, own_seed(seed, 0, "design")), effort)
    return Condition.of(label(changes) or AS_IT_IS, tally, weights)


def _sample(pool: Pool, size: int) -> list[str]:
    """Items spread over content and difficulty as the pool's are. A smaller sample lies within a larger one.

    The pool's order is by area and then difficulty, and multiples of the golden ratio cover any stretch of it evenly.
    A stimulus's items go together, so only the last set can be cut short.
    """
    usable = np.flatnonzero(pool.in_use)
    turns = np.ones(len(pool.items))
    turns[usable] = (np.arange(len(usable)) * _GOLDEN + 0.5) % 1
    for members in pool.catalogue.attribute("stimulus").holders.values():
        turns[members] = turns[members][pool.in_use[members].argmax()]
    return [pool.items.codes[item] for item in usable[np.argsort(turns[usable], kind="stable")[:size]]]
