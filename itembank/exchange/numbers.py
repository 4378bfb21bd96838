"""Numbers as people and their spreadsheets write them."""

import math
import re
from collections.abc import Callable

from itembank.errors import Refusal

# What R, Excel, pandas, SAS, SPSS and databases write for a missing number.
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "."})

_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<group>[.,'\u2019\s])\d{3}((?P=group)\d{3})*((?!(?P=group))[.,]\d+)?")


def evident_mark(text: str) -> str:
    """The decimal mark of a number that can be read in only one way, or ""."""
    if not _PLAIN.fullmatch(text) or _GROUPED.fullmatch(text):
        return ""
    return "," if "," in text else "." if "." in text else ""


def read_number(text: str, decimal_marks: Callable[[], str], *, whole: bool = False) -> float | None:
    """None if it is missing. `decimal_marks` gives those of the file, and is called only for the likes of 1,234."""
    if text.casefold() in MISSING:
        return None
    text = text.replace("\N{MINUS SIGN}", "-")
    if grouped := _GROUPED.fullmatch(text):
        mark = grouped["group"]
        either_way = _PLAIN.fullmatch(text)
        if not either_way or (whole and mark not in decimal_marks()):
            text = text.replace(mark, "")
        elif mark not in decimal_marks():
            raise Refusal(f"{mark!r} may mark decimals or thousands here; write the file's numbers in one way")
    number = float(text.replace(",", ".")) if _PLAIN.fullmatch(text) else math.nan
    if not math.isfinite(number):
        raise Refusal("not a number")
    if whole and not number.is_integer():
        raise Refusal("not a whole number")
    return number
