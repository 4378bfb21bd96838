"""Running the scoring rules of a QTI 1.2 item."""

import operator
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from lxml.etree import _Element as Element

from itembank.errors import Refusal
from itembank.exchange.markup import text_of
from itembank.exchange.questions.keys import number

# The values given to each response.
Given = Mapping[str, list[Any]]
_COMPARISONS = {"varlt": operator.lt, "varlte": operator.le, "vargt": operator.gt, "vargte": operator.ge}
_ACTIONS = {"set": lambda _, value: value, "add": operator.add, "subtract": operator.sub}


class Rules:
    """An item's `resprocessing`, without the conditions that only show feedback."""

    def __init__(self, item: Element, points: float) -> None:
        self.points = points
        declared = item.find("resprocessing/outcomes/decvar")
        limits = {} if declared is None else dict(declared.attrib)
        self.full = float(number(limits.get("maxvalue"), "0"))
        self.lowest = float(number(limits.get("minvalue"), "-1e9"))
        self.named: list[str] = []
        self.credited: set[tuple[str, str]] = set()
        self.conditions = []
        conditions = item.findall("resprocessing/respcondition")
        last = max((place for place, each in enumerate(conditions) if each.find("setvar") is not None), default=-1)
        for condition in conditions[: last + 1]:
            changes = [
                (_ACTIONS.get(each.get("action", "Set").lower()), float(number(each.text)))
                for each in condition.iterfind("setvar")
                if each.get("varname", "SCORE") == limits.get("varname", "SCORE")
            ]
            if any(action is None for action, _ in changes):
                raise Refusal("its scoring rules multiply or divide the score")
            # Canvas leaves `continue` out of the conditions that add up, though the standard's default is to stop.
            stops = condition.get("continue", "No" if any(a is _ACTIONS["set"] for a, _ in changes) else "Yes") == "No"
            if changes or stops:
                test = self._test(condition.find("conditionvar"), any(value > 0 for _, value in changes))
                self.conditions.append((test, changes, stops))

    def score(self, given: Given) -> float:
        total = 0.0
        for test, changes, stops in self.conditions:
            if test(given):
                for action, value in changes:
                    total = action(total, value)  # type: ignore[misc]
                if stops:
                    break
        total = max(total, self.lowest)
        return min(total / self.full, 1) * self.points if self.full > 0 else total

    def _test(self, element: Element | None, earns: bool) -> Callable[[Given], bool]:
        if element is None or element.tag == "other":
            return lambda _: True
        tag, name, wanted = str(element.tag), element.get("respident", ""), " ".join(text_of(element).split())
        if tag in ("conditionvar", "and", "or", "not"):
            tests = [self._test(child, earns and tag != "not") for child in element]
            # Canvas lists the accepted answers of one response side by side, and means any of them.
            alternatives = (
                tag == "conditionvar"
                and {(each.tag, each.get("respident")) for each in element}
                == {("varequal", element[0].get("respident") if tests else None)}
                and element.find("../../../presentation//response_lid[@rcardinality='Multiple']") is None
            )
            join = any if tag == "or" or alternatives else all
            return lambda given: join(test(given) for test in tests) != (tag == "not")
        if tag == "unanswered":
            return lambda given: not given.get(name)
        if tag != "varequal" and tag not in _COMPARISONS:
            raise Refusal(f"its scoring rules use {tag}, which cannot be written as a key")
        self.named.append(wanted)
        self.credited |= {(name, wanted)} if earns else set()
        fold = str if element.get("case") == "Yes" else str.casefold

        def holds(value: str | Decimal) -> bool:
            if isinstance(value, Decimal) or tag != "varequal":
                return bool(_COMPARISONS.get(tag, operator.eq)(number(str(value)), number(wanted)))
            return fold(value) == fold(wanted)

        return lambda given: any(map(holds, given.get(name, ())))
