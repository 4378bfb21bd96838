"""Running an item's response processing, to learn what score each response gets."""

import operator
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from lxml.etree import _Element as Element

from itembank.errors import Refusal
from itembank.exchange.qti.operators import COMPARISONS, MAX_RULES, equal_range, read_operator, unknown
from itembank.exchange.qti.variables import Variable, read_value

State = dict[str, Any]
Step = Callable[[State], Any]
_ON_TYPED = {"match", "equal", "equalrounded", "stringmatch", "isnull", *COMPARISONS}


class _ExitError(Exception):
    pass


@dataclass
class Rules:
    """`elements` are the hand-written rules that bear on the score. With a standard template there are none."""

    variables: Mapping[str, Variable]
    outcome: str
    run: Step
    elements: list[Element]

    def score(self, responses: Mapping[str, Any]) -> float:
        state = {name: variable.default for name, variable in self.variables.items()} | dict(responses)
        try:
            with suppress(_ExitError):
                self.run(state)
            return float(state[self.outcome] or 0)
        except (TypeError, AttributeError, ArithmeticError, ValueError):
            raise Refusal("its scoring rules apply an operator to the wrong kind of value") from None

    def named(self, response: Variable) -> list[Any]:
        """The texts or numbers at which the score of a typed response can change."""
        values = [*(response.correct or ()), *response.mapped]
        for element in self.elements:
            parent = element.getparent()
            if element.tag == "variable" and element.get("identifier") == response.name and parent is not None:
                others = [each for each in parent if each is not element]
                if parent.tag not in _ON_TYPED or any(each.tag not in ("basevalue", "correct") for each in others):
                    raise Refusal(f"its scoring rules work on the typed response with {parent.tag!s}")
                for other in others:
                    value = _Compiler(self.variables).expression(other)({})
                    values += [value, *(equal_range(parent, value) if isinstance(value, Decimal) else ())]
        return values


def read_rules(processing: Element | None, variables: Mapping[str, Variable], response: Variable) -> Rules:
    """With no rules at all, the response's own mapping or key scores it."""
    if processing is None or not len(processing):
        usual = "map_response" if response.mapped else "match_correct"
        address = "" if processing is None else processing.get("template") or processing.get("templatelocation") or ""
        template = re.sub(r"^.*/|\.xml$", "", address.strip()).lower() or usual
        if template in ("match_correct", "cc2_match", "cc2_match_basic"):
            return Rules({}, "", lambda state: state.update({"": response.is_right(state[response.name])}), [])
        if template in ("map_response", "cc2_map_response"):
            return Rules({}, "", lambda state: state.update({"": response.map(state[response.name])}), [])
        raise Refusal(f"it is scored by the template {template[:60]}, which is not a standard one")
    outcome = next((name for name in variables if name.upper() == "SCORE"), None)
    if outcome is None:
        raise Refusal("its scoring rules set no SCORE")
    if sum(1 for _ in processing.iter()) > MAX_RULES:
        raise Refusal(f"its scoring rules are over the limit of {MAX_RULES:,} elements")
    compiler = _Compiler(variables, {outcome})
    while True:
        known = len(compiler.needed)
        compiler.elements.clear()
        run = compiler.rules(list(processing))
        if len(compiler.needed) == known:
            return Rules(variables, outcome, run, compiler.elements)


class _Compiler:
    """Leaves out rules that only choose feedback. `needed` grows to every variable on which the score depends."""

    def __init__(self, variables: Mapping[str, Variable], needed: set[str] | None = None) -> None:
        self.variables, self.needed = variables, needed or set()
        self.elements: list[Element] = []

    def rules(self, elements: list[Element]) -> Step:
        steps = [self._rule(element) for element in elements if self._matters(element)]
        return lambda state: [step(state) for step in steps]

    def _matters(self, rule: Element) -> bool:
        effects = rule.iter("setoutcomevalue", "lookupoutcomevalue", "exitresponse", "include")
        return any(each.get("identifier") in (None, *self.needed) for each in effects)

    def _rule(self, rule: Element) -> Step:
        if rule.tag == "setoutcomevalue" and len(rule) == 1:
            name, value = rule.get("identifier", ""), self.expression(rule[0])
            return lambda state: state.__setitem__(name, value(state))
        if rule.tag == "responseprocessingfragment":
            return self.rules(list(rule))
        if rule.tag == "exitresponse":
            return _exit
        if rule.tag != "responsecondition":
            raise unknown(rule)
        branches = [
            (lambda _: True, self.rules(list(branch)))
            if branch.tag == "responseelse" or not len(branch)
            else (self.expression(branch[0]), self.rules(branch[1:]))
            for branch in rule
        ]
        return lambda state: next((then(state) for test, then in branches if test(state)), None)

    def expression(self, element: Element) -> Step:
        self.elements.append(element)
        tag = str(element.tag)
        if tag in ("basevalue", "null"):
            constant = read_value(element.text, element.get("basetype", "")) if tag == "basevalue" else None
            return lambda _: constant
        if tag in ("variable", "correct", "default", "mapresponse"):
            return self._lookup(tag, element.get("identifier", ""))
        operands, apply = [self.expression(child) for child in element], read_operator(element)
        return lambda state: apply([operand(state) for operand in operands])

    def _lookup(self, tag: str, name: str) -> Step:
        if (variable := self.variables.get(name)) is None:
            raise Refusal(f"its score depends on {name[:60]}, which is not a response or an outcome")
        self.needed.add(name)
        if tag in ("correct", "default"):
            return lambda _: variable.shaped(variable.correct) if tag == "correct" else variable.default
        return (lambda state: variable.map(state[name])) if tag == "mapresponse" else operator.itemgetter(name)


def _exit(_: State) -> None:
    raise _ExitError
