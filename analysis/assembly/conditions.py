"""Conditions such as `content in (1A, 1B) and difficulty >= 0.5`, parsed into data and never run as code.

A condition is true, false or unknown for an item, as in SQL: it is unknown when it turns on an attribute that the
item lacks.
"""

import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analysis.assembly.attributes import Attribute, as_number
from analysis.irt.arrays import Flags
from itembank.errors import Refusal

MAX_DEPTH = 50

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TOKEN = re.compile(r"""(?P<quoted>"[^"]*"|'[^']*')|(?P<sign>[<>!=]=|[<>=(),])|(?P<word>[^\s<>!=(),"']+)|\S""")

Lookup = Callable[[str], Attribute]


class Truth(NamedTuple):
    """The items for which a condition is true, and those for which it is false. For the rest it is unknown."""

    true: Flags
    false: Flags


@dataclass(frozen=True)
class Comparison:
    """`sign` is `in`, `present` or an ordering such as `<=`."""

    attribute: str
    sign: str
    values: tuple[str, ...] = ()

    def evaluate(self, lookup: Lookup) -> Truth:
        attribute = lookup(self.attribute)
        if self.sign == "present":
            present = np.array([label != "" for label in attribute.labels], dtype=bool)
            return Truth(present, ~present)
        if self.sign == "in":
            holds = attribute.equals_any(self.values)
            return Truth(holds, attribute.known & ~holds)
        holds = _ORDERINGS[self.sign](attribute.numbers, float(self.values[0]))
        return Truth(holds, ~np.isnan(attribute.numbers) & ~holds)

    def comparisons(self, *, negated: bool) -> Iterator[Comparison]:
        yield self


@dataclass(frozen=True)
class Negation:
    part: Condition

    def evaluate(self, lookup: Lookup) -> Truth:
        true, false = self.part.evaluate(lookup)
        return Truth(false, true)

    def comparisons(self, *, negated: bool) -> Iterator[Comparison]:
        if negated:
            yield from self.part.comparisons(negated=True)


@dataclass(frozen=True)
class Junction:
    """`word` is `and` or `or`."""

    word: str
    parts: tuple[Condition, ...]

    def evaluate(self, lookup: Lookup) -> Truth:
        true, false = map(np.array, zip(*(part.evaluate(lookup) for part in self.parts), strict=True))
        if self.word == "and":
            return Truth(np.logical_and.reduce(true), np.logical_or.reduce(false))
        return Truth(np.logical_or.reduce(true), np.logical_and.reduce(false))

    def comparisons(self, *, negated: bool) -> Iterator[Comparison]:
        """Every comparison, leaving out those under a `not` unless `negated`."""
        for part in self.parts:
            yield from part.comparisons(negated=negated)


Condition = Comparison | Negation | Junction


def parse_condition(text: str) -> Condition:
    """Read a condition, or refuse and say what was expected where."""
    parser = _Parser(text)
    condition = parser.junction("or", depth=0)
    if parser.upcoming:
        raise parser.expected("'and' or 'or' (put quotes round a value that has spaces)")
    return condition


class _Parser:
    def __init__(self, text: str) -> None:
        self.upcoming = list(_TOKEN.finditer(text))[::-1]

    def junction(self, word: str, depth: int) -> Condition:
        parts: list[Condition] = []
        while not parts or self.accept(word):
            parts.append(self.junction("and", depth) if word == "or" else self.term(depth))
        return parts[0] if len(parts) == 1 else Junction(word, tuple(parts))

    def term(self, depth: int) -> Condition:
        if depth > MAX_DEPTH:
            raise Refusal(f"a condition can nest {MAX_DEPTH} deep at most")
        if self.accept("not"):
            return Negation(self.term(depth + 1))
        if self.accept("("):
            inner = self.junction("or", depth + 1)
            self.require(")")
            return inner
        return self.comparison(self.value("an attribute").lower())

    def comparison(self, attribute: str) -> Condition:
        if self.accept("is"):
            present = Comparison(attribute, "present")
            return present if self.require("present", "missing") == "present" else Negation(present)
        sign = self.require("=", "==", "!=", *_ORDERINGS, "in", "not")
        if sign in _ORDERINGS:
            bound = self.value("a number")
            if math.isnan(as_number(bound)):
                raise Refusal(f"'{sign}' needs a number, not {bound!r}")
            return Comparison(attribute, sign, (bound,))
        if sign == "not":
            self.require("in")
        values = self.values() if sign in ("in", "not") else (self.value("a value"),)
        membership = Comparison(attribute, "in", values)
        return Negation(membership) if sign in ("!=", "not") else membership

    def values(self) -> tuple[str, ...]:
        self.require("(")
        values = [self.value("a value")]
        while self.require(",", ")") == ",":
            values.append(self.value("a value"))
        return tuple(values)

    def value(self, what: str) -> str:
        if not self.upcoming or self.upcoming[-1].lastgroup not in ("quoted", "word"):
            raise self.expected(what)
        token = self.upcoming.pop()
        return token[0][1:-1] if token.lastgroup == "quoted" else token[0]

    def accept(self, *words: str) -> str:
        return self.upcoming.pop()[0].lower() if self.upcoming and self.upcoming[-1][0].lower() in words else ""

    def require(self, *words: str) -> str:
        if word := self.accept(*words):
            return word
        raise self.expected(" or ".join(f"'{word}'" for word in words))

    def expected(self, what: str) -> Refusal:
        found = repr(self.upcoming[-1][0]) if self.upcoming else "the end"
        return Refusal(f"expected {what}, but found {found}")
