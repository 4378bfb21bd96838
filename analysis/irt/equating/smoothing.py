"""Polynomial log-linear presmoothing (Holland and Thayer, 2000)."""

import numpy as np

from analysis.irt.arrays import Floats
from itembank.errors import Refusal

MAX_DEGREE = 10
MAX_STEPS = 200


class LogLinear:
    """Fitted counts that keep the first `degree` moments of the raw and anchor scores, and their covariance.

    The log of a cell's count is rows @ coefficients @ columns.T, so no design matrix is ever formed.
    """

    def __init__(self, counts: Floats, possible: np.ndarray, degree: int) -> None:
        if degree not in range(1, MAX_DEGREE + 1):
            raise Refusal(f"The smoothing degree must be a whole number from 1 to {MAX_DEGREE}, not {degree}.")
        self._rows, self._columns = _polynomials(counts.sum(axis=1), degree), _polynomials(counts.sum(axis=0), degree)
        row_power, column_power = np.indices((self._rows.shape[1], self._columns.shape[1]))
        self._terms = np.nonzero(row_power * column_power <= 1)
        self._products = [(basis[:, :, None] * basis[:, None, :]).reshape(len(basis), -1) for basis in self._bases]
        i, j = self._terms
        self._pairs = (np.add.outer(i * self._rows.shape[1], i), np.add.outer(j * self._columns.shape[1], j))
        self._possible = possible.astype(float)
        self._start = np.zeros(row_power.shape)
        self._start[0, 0] = np.log(counts.sum() / possible.sum()) / (self._rows[0, 0] * self._columns[0, 0])
        # Bootstrap samples start from this solution, a few steps from their own.
        self._start, self.fitted = self._solve(counts)

    @property
    def _bases(self) -> tuple[Floats, Floats]:
        return self._rows, self._columns

    def smooth(self, counts: Floats) -> Floats:
        """Fit the same model to another sample."""
        return self._solve(counts)[1]

    def _solve(self, counts: Floats) -> tuple[Floats, Floats]:
        observed = self._rows.T @ counts @ self._columns
        coefficients = self._start
        fitted, height = self._fit(coefficients, observed)
        for _ in range(MAX_STEPS):
            gradient = (observed - self._rows.T @ fitted @ self._columns)[self._terms]
            information = (self._products[0].T @ (fitted @ self._products[1]))[self._pairs]
            step = np.zeros_like(coefficients)
            step[self._terms] = np.linalg.solve(information + 1e-12 * np.diag(information.diagonal()), gradient)
            if gradient @ step[self._terms] < 1e-9:
                break
            while (trial := self._fit(coefficients + step, observed))[1] < height - 1e-10 * abs(height):
                step /= 2
            coefficients, (fitted, height) = coefficients + step, trial
        return coefficients, fitted

    def _fit(self, coefficients: Floats, observed: Floats) -> tuple[Floats, float]:
        fitted = np.exp(np.clip(self._rows @ coefficients @ self._columns.T, -200, 200)) * self._possible
        return fitted, float(np.vdot(coefficients, observed) - fitted.sum())


def _polynomials(counts: Floats, degree: int) -> Floats:
    """Polynomials orthogonal in the sample, of no higher degree than its distinct scores can support."""
    degree = min(degree, int(np.count_nonzero(counts)) - 1)
    powers = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(counts)), degree)
    triangle = np.linalg.qr(powers * np.sqrt(counts / counts.sum())[:, None], mode="r")
    return np.asarray(powers @ np.linalg.inv(triangle), dtype=float)
