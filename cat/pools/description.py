"""An exam's rules in plain words, for pages and reports."""

from typing import Any

from cat.engine.rules import Rules
from cat.engine.stop_rules import ConfidenceStop, ErrorStop

_ESTIMATORS = {
    "owen-ml": "Owen's Bayes, then maximum likelihood",
    "eap": "Posterior mean (EAP)",
    "ml": "Maximum likelihood",
}


def describe_rules(rules: Rules) -> list[tuple[str, Any]]:
    stops = [f"{stop.z:g} standard errors from the cut" for stop in rules.stop if isinstance(stop, ConfidenceStop)]
    stops += [f"at a standard error of {stop.se:g}" for stop in rules.stop if isinstance(stop, ErrorStop)]
    choice = f"At random among the {rules.randomesque} most" if rules.randomesque > 1 else "The most"
    return [
        ("Cut", rules.cut),
        ("Length", " to ".join(map(str, sorted({rules.shortest, rules.max_items}))) + " items"),
        ("Estimator", _ESTIMATORS[rules.estimator]),
        ("Prior", f"Mean {rules.prior.mean:g}, SD {rules.prior.sd:g}"),
        ("Next item", f"{choice} informative"),
        ("Stops early", ", or ".join(stops) or "Never"),
        ("Content shares", ", ".join(f"{area} {share:g}" for area, share in rules.content.items()) or "None"),
    ]
