"""QTI 2 and 3 differ mostly in spelling: `choiceInteraction` became `qti-choice-interaction`."""

import re
from functools import lru_cache

from lxml.etree import _Element as Element

from itembank.exchange.markup import parse_xml

TOOL = "Itembank"
# These keep their own spelling.
_FOREIGN = ("{http://www.w3.org/2000/svg}", "{http://www.w3.org/1998/Math/MathML}")


def parse_qti(data: bytes) -> Element:
    """A document of any version, with its names in lower case and without namespace, prefix or hyphens."""
    root = parse_xml(data)
    for element in root.iter():
        if not (tag := str(element.tag)).startswith(_FOREIGN):
            element.tag = _plain(tag)
            for name, value in element.items():
                if (plain := _plain(name)) != name:
                    element.set(plain, value)
    return root


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    return re.sub("^qti-(?=[a-z])|(?<=.)-", "", name.rpartition("}")[2]).lower()


def hyphenated(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", name)


def is_true(element: Element, attribute: str, default: bool = False) -> bool:
    return element.get(attribute, str(default)).strip().lower() in ("true", "1")


def identifier_of(code: str) -> str:
    """An identifier may not start with a digit or hold a space, so such characters are spelt out: 007 is _x0030_07."""
    return re.sub(r"^[^A-Za-z_]|[^A-Za-z0-9_.-]|_(?=x)", lambda found: f"_x{ord(found[0]):04X}_", code)


def code_of(identifier: str) -> str:
    return re.sub(r"_x((?!D[89A-F])[0-9A-F]{4}|[0-9A-F]{5})_", lambda found: chr(int(found[1], 16)), identifier)
