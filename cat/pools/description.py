"""An exam's rules in plain words, for pages and reports."""

from typing import Any

from cat.engine.rules import Rules
from cat.engine.selection_rules import Sets
from cat.engine.stop_rules import ConfidenceStop, ErrorStop, LengthStop, RatioStop, SingleStop, TimeLimit, parts

_ESTIMATORS = {
    "owen-ml": "Owen's Bayes, then maximum likelihood",
    "eap": "Posterior mean (EAP)",
    "map": "Posterior mode (MAP)",
    "ml": "Maximum likelihood",
    "wle": "Weighted likelihood (WLE)",
}


def describe_rules(rules: Rules) -> list[tuple[str, Any]]:
    """The rules that an exam may do without are listed only if it has them."""
    stops = [" and ".join(map(_stop, parts(stop))) for stop in rules.stop if stop != LengthStop()]
    choice = f"At random among the best {rules.randomesque}" if rules.randomesque > 1 else "The best"
    control, sets = rules.exposure, rules.sets
    optional = {
        "Other cuts": ", ".join(f"{cut:g}" for cut in rules.other_cuts),
        "Start": rules.start is not None and f"{rules.start:g}",
        "Exposure": control
        and f"At most {control.max_rate:g}" + f", in each of {len(control.bands) + 1} bands" * bool(control.bands),
        "Constraints": ", ".join(row.constraint for row in rules.constraints if row.active),
        "Shadow tests": rules.shadow,
        "Items from a stimulus": sets != Sets() and f"{sets.min} to {min(sets.max, rules.max_items)}",
        "Pretest positions": ", ".join(map(str, rules.pretest.positions)),
        "Time limit": rules.time_limit and _time_limit(rules.time_limit),
    }
    return [
        ("Cut", rules.cut),
        ("Length", " to ".join(map(str, sorted({rules.shortest, rules.max_items}))) + " items"),
        ("Estimator", _ESTIMATORS[rules.estimator]),
        ("Prior", f"Mean {rules.prior.mean:g}, SD {rules.prior.sd:g}"),
        ("Next item", f"{choice} for {rules.selection.merit}"),
        ("Stops early", ", or ".join(stops) or "Never"),
        ("Content shares", ", ".join(f"{area} {share:g}" for area, share in rules.content.items()) or "None"),
        *((name, value) for name, value in optional.items() if value),
    ]


def _stop(stop: SingleStop) -> str:
    if isinstance(stop, ConfidenceStop):
        return f"{stop.z:g} standard errors from the cut"
    if isinstance(stop, ErrorStop):
        return f"at a standard error of {stop.se:g}"
    if isinstance(stop, RatioStop):
        return f"by {stop.rule.upper()} at the cut ± {stop.delta:g} (alpha {stop.alpha:g}, beta {stop.beta:g})"
    return f"at {stop.items} items" if stop.items else "at the longest length"


def _time_limit(limit: TimeLimit) -> str:
    times = [limit.minutes and f"{limit.minutes:g} minutes", limit.item_seconds and f"{limit.item_seconds:g} s an item"]
    decided = {"estimate": "goes by its estimate", "last": f"goes by its last {limit.last} estimates", "fail": "fails"}
    return (
        f"{' and '.join(str(time) for time in times if time)}. An unanswered item is {limit.unanswered}, and a test "
        f"that is cut short {decided[limit.rule]}."
    )
