"""The questions with which CASMA Report 39 closes, as the settings that answer them for any exam."""

from typing import Any

from cat.engine.rules import Rules
from cat.engine.variations import POOL_SIZE
from cat.studies.settings import Question

_STOPS = [
    {"rule": "confidence", "z": 1.28},
    {"rule": "confidence", "z": 1.96},
    {"rule": "se", "se": 0.2},
    {"rule": "sprt"},
    {"rule": "glr"},
    {"rule": "length"},
]


def ready_study(question: Question | None, rules: Rules, items: int) -> dict[str, list[Any]]:
    if question == "stopping":
        return {"stop": _STOPS}
    if question == "pool-size":
        return {POOL_SIZE: [max(items * quarters // 4, 1) for quarters in (3, 2, 1)]}
    if question == "cut":
        cuts = (round(rules.cut + shift, 3) for shift in (-0.5, -0.25, 0.25, 0.5))
        return {"cut": [cut for cut in cuts if rules.grid.low < cut < rules.grid.high]}
    return {}
