"""The one parser of XML. It loads no entity, definition or remote file."""

import io
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element

from itembank.errors import Refusal

MAX_DEPTH = 100

_SAFE: dict[str, Any] = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}
_TOO_DEEP = f"boolean({'/'.join(['*'] * MAX_DEPTH)})"
# XML cannot hold these, not even escaped.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_xml(data: bytes) -> Element:
    try:
        return _checked(etree.fromstring(_from_first_tag(data), etree.XMLParser(**_SAFE)))
    except etree.XMLSyntaxError as error:
        raise _malformed(error) from None


def stream_xml(data: bytes, *names: str) -> Iterator[Element]:
    """Each element with one of these names. It is emptied after use, so that a long file takes little memory."""
    try:
        for _, element in etree.iterparse(
            io.BytesIO(_from_first_tag(data)), tag=[f"{{*}}{name}" for name in names], **_SAFE
        ):
            yield _checked(element)
            element.clear()
    except etree.XMLSyntaxError as error:
        raise _malformed(error) from None


def root_name(data: bytes) -> str:
    """The name of the outermost element, or nothing if this does not begin as XML does."""
    parser = etree.XMLPullParser(["start"], recover=True, **_SAFE)
    data = _from_first_tag(data[:65_536])
    for start in range(0, len(data), 512):
        parser.feed(data[start : start + 512])
        for _, element in parser.read_events():
            return local_name(element)
    return ""


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def text_of(element: Element | None) -> str:
    return "" if element is None else "".join(map(str, element.itertext())).strip()


def check_depth(element: Element) -> None:
    if element.xpath(_TOO_DEEP):
        raise Refusal(f"its markup is nested over the limit of {MAX_DEPTH} levels")


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def xml_bytes(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8")


def _from_first_tag(data: bytes) -> bytes:
    """Editors leave blank lines above the declaration."""
    return data.removeprefix(b"\xef\xbb\xbf").lstrip(b" \t\r\n")


def _checked(element: Element) -> Element:
    if (definition := element.getroottree().docinfo.internalDTD) is not None and (
        definition.entities() or next(element.iter(etree.Entity), None) is not None
    ):
        raise Refusal("it uses XML entities, which are never loaded")
    check_depth(element)
    return element


def _malformed(error: etree.XMLSyntaxError) -> Refusal:
    return Refusal(f"it is malformed XML ({error.msg})")
