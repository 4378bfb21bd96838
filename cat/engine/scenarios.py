"""The things that a stress study supposes to have gone wrong."""

from typing import Annotated, Literal

from pydantic import Field

from cat.engine.sections import Section

Share = Annotated[float, Field(gt=0, le=1)]


class ParameterErrors(Section):
    """Every parameter is off by a normal draw with `times` its standard error.

    A difficulty that has no standard error, as an imported one may not, is taken to have `assumed`.
    """

    kind: Literal["errors"] = "errors"
    times: float = Field(1.0, gt=0, le=10)
    assumed: float = Field(0.1, ge=0, le=2)

    def __str__(self) -> str:
        return f"Parameters off by {self.times:g} standard error{'s' * (self.times != 1)}"


class Drift(Section):
    """A random `share` of the items have become `easier` by this much, or harder if it is negative."""

    kind: Literal["drift"] = "drift"
    share: Share = 0.1
    easier: float = Field(0.5, ge=-5, le=5)

    def __str__(self) -> str:
        return f"{100 * self.share:g}% of items {abs(self.easier):g} {'easier' if self.easier >= 0 else 'harder'}"


class Leak(Section):
    """A share of the candidates, `known_by`, get full marks on a `share` of the items."""

    kind: Literal["leak"] = "leak"
    share: Share = 0.1
    known_by: Share = 1.0
    items: Literal["random", "most-exposed"] = "random"

    def __str__(self) -> str:
        which = "items" if self.items == "random" else "items (the most exposed)"
        return f"{100 * self.share:g}% of {which} known to {100 * self.known_by:g}% of candidates"


Scenario = Annotated[ParameterErrors | Drift | Leak, Field(discriminator="kind")]
USUAL_SCENARIOS = (ParameterErrors(), Drift(share=0.05), Drift(share=0.2), Leak(share=0.01), Leak(known_by=0.2))
