"""The parts of an item for which other formats have no field. An export marks each with a class, to be read back."""

import re

from lxml.etree import _Element as Element

from itembank.exchange.markup import text_of
from itembank.exchange.qti.spelling import code_of, identifier_of
from itembank.exchange.questions.from_html import TextReader, remove
from itembank.models import Revision

SCORED_ELSEWHERE = "itembank-scored-elsewhere"
UNIT = "itembank-unit"
_CLASS = re.compile(r"itembank-(stimulus|rationale|references|unit|option|points)(?:-(\S+))?")


def stimulus_class(code: str) -> str:
    return f"itembank-stimulus-{identifier_of(code)}".removesuffix("-")


def rubric_parts(revision: Revision) -> list[tuple[str, str, str]]:
    """The class, heading and Markdown of each."""
    return [(f"itembank-points-{each['points']}", f"Score {each['points']}", each["text"]) for each in revision.rubric]


def staff_parts(revision: Revision) -> list[tuple[str, str, str]]:
    parts = [
        ("itembank-rationale", "Rationale", revision.rationale),
        *((f"itembank-option-{o['id']}", f"Option {o['id']}", o.get("rationale", "")) for o in revision.options),
        ("itembank-references", "References", revision.references),
    ]
    return [part for part in parts if part[2]]


def take_marked_parts(text: TextReader, body: Element) -> None:
    question, wording = text.question, text.question.wording
    for element in body.findall(".//*[@class]"):
        if marked := _CLASS.fullmatch(element.get("class", "")):
            part, name = marked[1], marked[2] or ""
            markdown = text.inside(element)
            if part == "stimulus":
                question.stimulus, wording.stimulus_text = code_of(name), markdown
            elif part == "points" and re.fullmatch("[0-9]{1,3}", name):
                wording.rubric.append({"points": int(name), "text": markdown})
            elif part == "option":
                for option in wording.options:
                    option |= {"rationale": markdown} if option["id"] == name else {}
            elif part == "unit":
                wording.unit = text_of(element)[:40]
            elif part != "points":
                setattr(wording, part, markdown)
            remove(element)
        elif element.get("class") == "itembank-heading":
            remove(element)


def without_last_gap(stem: str) -> str:
    """A box for a typed answer comes below the question anyway."""
    return stem.removesuffix("\n\n[[1]]")
