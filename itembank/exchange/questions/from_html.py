"""A file's HTML as the Markdown that items hold. Only text, formulas and checked images come through."""

import binascii
import re
from base64 import b64decode
from collections.abc import Callable
from copy import deepcopy
from html import escape
from urllib.parse import unquote_to_bytes

from lxml import etree
from lxml.etree import _Element as Element

from itembank.errors import Refusal
from itembank.exchange.markup import check_depth, local_name, printable
from itembank.exchange.questions.collecting import MAX_ITEM_CHARACTERS, Question
from itembank.exchange.questions.markdown_writer import TEX, phrase, to_markdown
from itembank.exchange.questions.mathml import tex_of
from itembank.rendering.images import CleanImage, clean_image

# From an address in the text to the image, or None if the file does not hold it.
FindImage = Callable[[str], CleanImage | None]

_SVG = "http://www.w3.org/2000/svg"
_UNSEEN = {"script", "style", "head", "template", "noscript", "param", "stylesheet"}
_PLAYED = {"audio", "video", "iframe", "embed", "applet", "canvas"}
_STYLES = {
    "u": re.compile(r"\bunderline\b"),
    "s": re.compile(r"\bline-through\b"),
    "b": re.compile(r"font-weight:\s*(bold|[6-9]00)"),
    "i": re.compile(r"font-style:\s*italic"),
    "sup": re.compile(r"vertical-align:\s*super"),
    "sub": re.compile(r"vertical-align:\s*sub"),
}
_MAX_ELEMENTS = 10_000


def parse_html(html: str) -> Element:
    """The `body` of a fragment, however it is broken."""
    parser = etree.HTMLParser(remove_comments=True, remove_pis=True, no_network=True, encoding="utf-8")
    body = etree.fromstring(f"<html><body>{printable(html)}".encode(), parser).find("body")
    if body is None or any(error.level_name == "FATAL" for error in parser.error_log):
        raise Refusal("its HTML is too long or too deeply nested")
    check_depth(body)
    return body


def plain_html(text: str) -> str:
    return escape(text.strip(), quote=False).replace("\n", "<br>")


def decode_base64(text: str) -> bytes:
    try:
        return b64decode(text)
    except (binascii.Error, ValueError):
        raise Refusal("an image in it is damaged") from None


def remove(element: Element) -> None:
    """Take out an element, but not the text that follows it."""
    if (parent := element.getparent()) is not None:
        if (before := element.getprevious()) is None:
            parent.text = (parent.text or "") + (element.tail or "")
        else:
            before.tail = (before.tail or "") + (element.tail or "")
        parent.remove(element)


def become(element: Element, tag: str, **attributes: str) -> None:
    element.clear(keep_tail=True)
    element.tag = tag
    element.attrib.update(attributes)


def make_gap(element: Element, number: int | str) -> None:
    become(element, "answergap", number=str(number))


class TextReader:
    """Reads the texts of one question. `tex` says that they hold formulas between \\( and \\), as Moodle's do."""

    def __init__(self, question: Question, find_image: FindImage = lambda _: None, *, tex: bool = False) -> None:
        self.question, self.find_image, self.tex = question, find_image, tex

    def html(self, html: str) -> str:
        if self.tex:
            # A "<" in a formula starts no tag.
            html = TEX.sub(lambda formula: re.sub(r"<br ?/?>", " ", formula[0]).replace("<", "&lt;"), html)
        return self.inside(parse_html(html)) if html.strip() else ""

    def inside(self, element: Element | None) -> str:
        """What the element holds."""
        if element is None:
            return ""
        while len(element) == 1 and element[0].tag in ("p", "div") and not element[0].attrib:
            if (element.text or "").strip() or (element[0].tail or "").strip():
                break
            element = element[0]
        if not len(element):
            return phrase(element.text or "", tex=self.tex)
        root = deepcopy(element)
        root.tag, root.tail = "div", None
        self._prepare(root)
        html = etree.tostring(root, encoding="unicode", method="html")
        if len(html) > 10 * MAX_ITEM_CHARACTERS or html.count("</") > _MAX_ELEMENTS:
            raise Refusal(
                f"its text is over the limit of {_MAX_ELEMENTS:,} elements or {MAX_ITEM_CHARACTERS:,} characters"
            )
        return to_markdown(html, tex=self.tex)

    def _prepare(self, parent: Element) -> None:
        for element in list(parent):
            name, style = local_name(element), f"{element.get('class', '')} {element.get('style', '')}"
            if name in _UNSEEN or element.get("hidden") is not None or re.search(r"display:\s*none", style):
                remove(element)
            elif name == "math":
                become(element, "formula", tex=tex_of(element), display=element.get("display", ""))
            elif name in _PLAYED or (name == "object" and not element.get("type", "image").startswith("image")):
                raise Refusal("it shows audio, video or an embedded page, and the bank holds only images")
            elif name in ("img", "object", "svg"):
                self._image(element, name)
            else:
                self._prepare(element)
                if name == "span":
                    name = _styled(element, style)
                elif name == "table":
                    _spread_rows(element)
                elif name == "a" and element.get("href", "#")[:1] != "#":
                    self.question.notes.append("links are kept as their text only")
                element.tag = re.sub("[^a-z0-9]", "x", name.lower())

    def _image(self, element: Element, name: str) -> None:
        if tex := element.get("data-equation-content") or (
            element.get("class") == "equation_image" and element.get("title")
        ):
            return become(element, "formula", tex=tex)
        address = element.get("src") or element.get("data") or ""
        alt = (
            element.get("alt") or element.get("aria-label") or " ".join(map(str, element.itertext())) * (name != "svg")
        )
        try:
            image = clean_image(_drawing(element)) if name == "svg" else self._load(address)
        except Refusal as refusal:
            raise Refusal(f"its image {address[:60]} cannot be used. {refusal.message}") from None
        if image:
            self.question.images[image.name] = image.content
            return become(element, "img", src=f"media:{image.name}", alt=alt)
        place = "on another site, which is never contacted" if "//" in address[:8] else "not in the file"
        self.question.notes.append(f"an image is {place}; add it in the editor")
        become(element, "span")
        element.text = f"[Missing image: {' '.join(alt.split()) or address.rpartition('/')[2]}]"
        return None

    def _load(self, address: str) -> CleanImage | None:
        if not address.startswith("data:"):
            return None if "//" in address[:8] else self.find_image(address)
        header, _, content = address.partition(",")
        return clean_image(decode_base64(content) if header.endswith("base64") else unquote_to_bytes(content))


def _drawing(svg: Element) -> bytes:
    if not str(svg.tag).startswith("{"):
        # HTML's parser knows no namespaces, and lowers the case of names.
        svg.attrib.pop("xmlns", "")
        return (
            etree.tostring(svg, with_tail=False)
            .replace(b"<svg", f'<svg xmlns="{_SVG}"'.encode(), 1)
            .replace(b" viewbox=", b" viewBox=")
        )
    return etree.tostring(svg, with_tail=False)


def _styled(span: Element, style: str) -> str:
    return next((tag for tag, pattern in _STYLES.items() if pattern.search(style)), "span") if span.attrib else "span"


def _spread_rows(table: Element) -> None:
    """Markdown merges no cells, so each place that a merged one covers gets an empty cell."""
    covered: dict[int, int] = {}
    for row in table.iter("tr"):
        column = 0
        while column < min(len(row), 100) or covered.get(column):
            if covered.get(column):
                covered[column] -= 1
                row.insert(column, etree.Element("td"))
            else:
                across, down = (_span(row[column].attrib.pop(name, "1")) for name in ("colspan", "rowspan"))
                covered |= {column: down - 1} | {column + step: down for step in range(1, across)}
            column += 1


def _span(text: str) -> int:
    return max(int(text), 1) if re.fullmatch("[0-9]{1,2}", text) else 1
