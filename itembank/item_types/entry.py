"""Items answered by typing. A key is {"answers": [...]}, and a response earns the most `points` of any that it fits."""

import re
import unicodedata
from abc import abstractmethod
from collections.abc import Iterator
from decimal import Context, Decimal
from typing import Any

from itembank.errors import Refusal
from itembank.item_types.base import ItemType, Key, one_text
from itembank.models import Revision
from itembank.rendering.markdown import gaps

Answer = dict[str, Any]
MAX_ENTRY_LENGTH = 200
# Wide enough that no sum of two numbers which can be typed is rounded.
_EXACT = Context(prec=4 * MAX_ENTRY_LENGTH)
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]{1,2})?", re.IGNORECASE)
_DETAILS = re.compile(r"(.*) \(([0-9]{1,3})(, exact case)?\)")
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


class Entry(ItemType):
    """Typed, a key is its answers joined by `|`, each with its points in brackets unless that is 1."""

    @abstractmethod
    def fits(self, answer: Answer, response: str) -> bool: ...

    @abstractmethod
    def read_answer(self, text: str, *, exact_case: bool) -> Answer: ...

    @abstractmethod
    def write_answer(self, answer: Answer) -> str: ...

    def read_json(self, revision: Revision, value: Any) -> str:
        text = one_text(value, "text or a number")
        return text and self.read_response(revision, text)

    def score(self, key: Key, response: str) -> int:
        return max((answer["points"] for answer in key["answers"] if self.fits(answer, response)), default=0)

    def max_score(self, revision: Revision) -> int | None:
        return max((answer["points"] for answer in revision.key.get("answers", [])), default=None)

    def read_key(self, revision: Revision, text: str) -> Key:
        answers = []
        for part in re.findall(r"(?:\\.|[^|])+", text):
            written = re.sub(r"\\([|\\])", r"\1", part).strip()
            details = _DETAILS.fullmatch(written)
            answer, points, exact_case = details.groups() if details else (written, "1", None)
            answers.append(self.read_answer(answer, exact_case=bool(exact_case)) | {"points": int(points)})
        if not any(answer["points"] for answer in answers):
            raise Refusal("a key needs an answer that earns a point")
        return {"answers": answers}

    def write_key(self, key: Key) -> str:
        def written(answer: Answer) -> str:
            text = re.sub(r"([|\\])", r"\\\1", self.write_answer(answer))
            if answer.get("case_sensitive"):
                return f"{text} ({answer['points']}, exact case)"
            return text if answer["points"] == 1 and not _DETAILS.fullmatch(text) else f"{text} ({answer['points']})"

        return "|".join(map(written, key.get("answers", [])))

    def answer_faults(self, revision: Revision) -> Iterator[str]:
        if len(gaps(revision.stem)) > 1:
            yield "The question can have one gap only."
        if not revision.key.get("answers"):
            yield "Give the right answer."
        for number, answer in enumerate(revision.key.get("answers", []), 1):
            if not isinstance(answer["points"], int) or answer["points"] < 0:
                yield "Points must be whole numbers from 0."
            try:
                self.read_answer(self.write_answer(answer), exact_case=False)
            except Refusal as refusal:
                yield f"Answer {number} is {refusal.message}."


class Numeric(Entry):
    """An answer is {"value": "42", "tolerance": "0.5", "points": 1}. The ends of its range are right too."""

    name = "numeric"
    title = "Numeric"

    def read_response(self, revision: Revision, text: str) -> str:
        return _plain(read_number(text))

    def fits(self, answer: Answer, response: str) -> bool:
        distance = _EXACT.subtract(Decimal(response), read_number(str(answer["value"]))).copy_abs()
        return distance <= read_number(str(answer["tolerance"]))

    def read_answer(self, text: str, *, exact_case: bool) -> Answer:
        low, is_range, high = text.partition("..")
        if is_range:
            tolerance = _EXACT.divide(_EXACT.subtract(read_number(high), read_number(low)), 2)
            value = _EXACT.add(read_number(low), tolerance)
        else:
            middle, *margin = re.split(r"±|\+/?-", text, maxsplit=1)
            value, tolerance = read_number(middle), read_number(margin[0] if margin else "0")
        if tolerance < 0:
            raise Refusal("given a negative tolerance")
        return {"value": _plain(value), "tolerance": _plain(tolerance)}

    def write_answer(self, answer: Answer) -> str:
        return str(answer["value"]) + ("" if str(answer["tolerance"]) == "0" else f" ± {answer['tolerance']}")

    def interaction(self, revision: Revision) -> dict[str, Any]:
        return {"instruction": "Type a number.", "options": [], "unit": revision.unit}


class ShortText(Entry):
    """An answer is {"text": "York", "points": 1}, and may add "case_sensitive": true."""

    name = "short-text"
    title = "Short text"

    def read_response(self, revision: Revision, text: str) -> str:
        return _tidy(text)

    def fits(self, answer: Answer, response: str) -> bool:
        wanted = _tidy(answer["text"])
        return response == wanted if answer.get("case_sensitive") else response.casefold() == wanted.casefold()

    def read_answer(self, text: str, *, exact_case: bool) -> Answer:
        return {"text": _tidy(text)} | ({"case_sensitive": True} if exact_case else {})

    def write_answer(self, answer: Answer) -> str:
        return str(answer["text"])


def read_number(text: str) -> Decimal:
    """A decimal comma is accepted, unless it could as well mark thousands."""
    text = text.strip().replace("\u2212", "-")
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", text):
        raise Refusal(f"ambiguous: write {text.replace(',', '')} or {text.replace(',', '.')}")
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,2}([, ][0-9]{3})+(\.[0-9]*)?", text):
        text = re.sub("[, ]", "", text)
    text = text.replace(",", ".")
    if len(text) > MAX_ENTRY_LENGTH or not _NUMBER.fullmatch(text):
        raise Refusal("not a number")
    return Decimal(text)


def _plain(number: Decimal) -> str:
    return f"{number.normalize(_EXACT):f}" if number else "0"


def _tidy(text: str) -> str:
    tidied = " ".join(unicodedata.normalize("NFC", text).translate(_STRAIGHT_QUOTES).split())
    if not 0 < len(tidied) <= MAX_ENTRY_LENGTH:
        raise Refusal(f"longer than {MAX_ENTRY_LENGTH} characters" if tidied else "empty")
    return tidied
