"""Running totals of one pool's simulated tests at each true ability. Memory does not grow with their number."""

from typing import Any

import numpy as np

from analysis.irt.arrays import Floats
from cat.engine.plan import ENDINGS
from cat.engine.pool import Pool
from cat.engine.scores import SCORE_EDGES
from cat.engine.simulation import simulate
from cat.engine.state import CONSTRAINTS, COUNT, SHARE


class Tally:
    """Every array has a row for each grid point, so that threads can add to different points at once.

    `options` go to `simulate`.
    """

    def __init__(self, pool: Pool, theta: Floats, seed: int, **options: Any) -> None:
        self.pool, self.theta, self.seed, self.options = pool, theta, seed, options
        points, areas = len(theta), len(pool.area_names)
        self.tests = np.zeros(points, np.int64)
        self.error_powers = np.zeros((points, 4))
        self.passes = np.zeros(points)
        self.off_blueprint = np.zeros(points, np.int64)
        self.gave_way, self.endings = np.zeros((points, len(CONSTRAINTS))), np.zeros((points, len(ENDINGS)))
        self.levels = np.zeros((points, len(pool.rules.cuts) + 1))
        self.score_counts = np.zeros((points, len(SCORE_EDGES) + 1))
        # Tests, their lengths and their standard errors, by the interval of the estimate.
        self.interval_tests, self.interval_lengths, self.interval_errors = np.zeros(
            (3, points, len(pool.rules.interval_edges) + 1)
        )
        self.times_given = np.zeros((points, len(pool.items)))
        self.share_sums, self.highest_shares = np.zeros((2, points, areas))
        self.lowest_shares = np.ones((points, areas))

    def top_up(self, point: int, total: int) -> None:
        """Simulate at this point until it has `total` tests."""
        done, theta = int(self.tests[point]), self.theta[point]
        abilities, first = np.full(total - done, theta), (point << 32) + done
        simulation = simulate(self.pool, abilities, seed=self.seed, first_examinee=first, threads=1, **self.options)
        tests = simulation.tests
        self.tests[point] = total
        self.error_powers[point] += np.vander(tests.theta - theta, 5, increasing=True)[:, 1:].sum(axis=0)
        self.passes[point] += tests.passed.sum()
        self.off_blueprint[point] += np.count_nonzero(tests.gave_way & (SHARE | COUNT))
        self.gave_way[point] += [np.count_nonzero(tests.gave_way & 1 << bit) for bit in range(len(CONSTRAINTS))]
        self.endings[point] += np.bincount(tests.ending, minlength=len(ENDINGS))
        self.levels[point] += np.bincount(tests.level, minlength=self.levels.shape[1])
        self.score_counts[point] += np.bincount(SCORE_EDGES.searchsorted(tests.theta), minlength=len(SCORE_EDGES) + 1)
        intervals = np.searchsorted(self.pool.rules.interval_edges, tests.theta, side="right")
        np.add.at(self.interval_tests[point], intervals, 1.0)
        np.add.at(self.interval_lengths[point], intervals, tests.length.astype(float))
        np.add.at(self.interval_errors[point], intervals, tests.se)
        self.times_given[point] += simulation.times_given
        shares = np.ascontiguousarray(tests.area_counts.T) / np.maximum(tests.length, 1)
        self.share_sums[point] += shares.sum(axis=1)
        self.lowest_shares[point] = np.minimum(self.lowest_shares[point], shares.min(axis=1))
        self.highest_shares[point] = np.maximum(self.highest_shares[point], shares.max(axis=1))

    def per_test(self, totals: Floats) -> Floats:
        """Each row of totals over its point's number of tests."""
        return (totals.T / self.tests).T

    def moments(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The bias at each point, and the estimates' second, third and fourth central moments."""
        bias, second, third, fourth = self.per_test(self.error_powers).T
        return (
            bias,
            np.maximum(second - bias**2, 0),
            third - 3 * bias * second + 2 * bias**3,
            np.maximum(fourth - 4 * bias * third + 6 * bias**2 * second - 3 * bias**4, 0),
        )
