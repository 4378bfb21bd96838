"""Whether a test is over, and whether it is passed."""

from typing import Any

from analysis.irt.arrays import Floats
from cat.engine.estimation import catch_up
from cat.engine.plan import CONFIDENCE, ERROR, EXTRA, GLR, GOING_ON, LENGTH, TIME, inner_kernel, locate, polynomial
from cat.engine.state import Evidence


@inner_kernel
def ending(settings: Any, stops: Any, cuts: Floats, series: Floats, now: Any, evidence: Evidence) -> int:
    """The first rule that ends the test now, or `GOING_ON`."""
    holds = True
    for number in range(len(stops) if now.length >= settings.min_items else 0):
        stop = stops[number]
        if stop.rule == LENGTH:
            holds &= now.length >= stop.value
        elif stop.rule == ERROR:
            holds &= now.se <= stop.value
        else:
            for place in range(len(cuts)):
                if stop.rule == CONFIDENCE:
                    holds &= abs(now.theta - cuts[place]) > stop.value * now.se
                elif holds:
                    holds = _ratio_decides(settings, stop, cuts[place], series, now, evidence)
        if stop.ending != GOING_ON:
            if holds:
                return stop.ending
            holds = True
    return LENGTH if now.length >= settings.max_items else GOING_ON


@inner_kernel
def _ratio_decides(settings: Any, stop: Any, cut: float, series: Floats, now: Any, evidence: Evidence) -> bool:
    """Wald's test, which counts only when it agrees with the estimate, since the estimate gives the decision.

    The generalised ratio moves the point on the estimate's side out to the estimate, where that is more likely.
    """
    side = 1.0 if now.theta >= cut else -1.0
    favoured = other = 0.0
    for point in range(3 if stop.rule == GLR and abs(now.theta - cut) > stop.value else 2):
        cell, x = locate(settings, now.theta if point == 2 else cut + (2 * point - 1) * side * stop.value)
        catch_up(series, evidence, EXTRA, cell, now.length)
        height = polynomial(evidence.sums[EXTRA, cell], 0, x)
        if point == 0:
            other = height
        elif point == 1 or height > favoured:
            favoured = height
    return favoured - other >= (stop.upper if side > 0 else -stop.lower)


@inner_kernel
def passes(settings: Any, now: Any, trail: Any) -> bool:
    """An estimate equal to the cut passes. A sitting that ends short of its minimum length fails."""
    streak = settings.passing_streak if now.ending == TIME else 1
    if now.length < max(settings.min_items, streak):
        return False
    passed = True
    for position in range(now.length - streak, now.length):
        passed &= trail[position].theta >= settings.cut
    return passed
