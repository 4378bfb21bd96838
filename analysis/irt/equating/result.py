"""What every equating method returns."""

from dataclasses import dataclass

from analysis.irt.arrays import Floats


@dataclass(frozen=True)
class Equating:
    """`equivalents[x]` is the base form's score that matches raw score x on the new form, not rounded or truncated.

    `theta` is given by the true-score method, and is NaN where a score has none. `errors` are standard errors.
    """

    method: str
    equivalents: Floats
    theta: Floats | None = None
    errors: Floats | None = None
