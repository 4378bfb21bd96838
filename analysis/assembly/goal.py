"""What makes one form better than another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from itembank.errors import Refusal

Objective = Literal["information", "maximin", "target-information", "target-score", "shortest"]
OBJECTIVES = {
    "information": "Most information, summed over the points",
    "maximin": "Most information at the weakest point",
    "target-information": "Closest to a target information or error curve",
    "target-score": "Closest to a target characteristic curve",
    "shortest": "Shortest form that reaches a target information or error",
}
MAX_POINTS = 101


@dataclass(frozen=True)
class Goal:
    """An `objective` at the abilities `theta`.

    `targets` are test information, or expected raw scores under `target-score`; `errors` give the information as
    1 / error squared. One value serves every point. Under `information` targets weight the points, and under
    `maximin` they give the curve's shape.
    """

    objective: Objective = "information"
    theta: Sequence[float] = (0.0,)
    targets: Sequence[float] = ()
    errors: Sequence[float] = ()

    def __post_init__(self) -> None:
        given = [*self.targets, *self.errors]
        if self.objective not in get_args(Objective):
            raise Refusal(f"The objective must be one of {', '.join(OBJECTIVES)}, not {self.objective!r}.")
        if not 1 <= len(self.theta) <= MAX_POINTS or not all(abs(theta) <= 20 for theta in self.theta):
            raise Refusal(f"A goal needs from 1 to {MAX_POINTS} values of theta, each from -20 to 20.")
        if len(self.errors) and (len(self.targets) or self.objective == "target-score"):
            raise Refusal("Target errors stand in for target information, and cannot go with other targets.")
        if not given and self.objective not in ("information", "maximin"):
            raise Refusal(f"The objective {self.objective} needs a target.")
        if len(given) not in (0, 1, len(self.theta)):
            raise Refusal(f"Give one target, or one for each of the {len(self.theta)} values of theta.")
        if not all(0.001 <= value <= 1e6 for value in given):
            raise Refusal("Each target must be from 0.001 to a million.")

    @property
    def levels(self) -> list[float]:
        """The target at each point, or ones."""
        levels = [*self.targets, *(error**-2 for error in self.errors)] or [1.0]
        return levels if len(levels) > 1 else levels * len(self.theta)

    @property
    def has_target(self) -> bool:
        return self.objective not in ("information", "maximin")
