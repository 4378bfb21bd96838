"""Markdown with tables, formulas and the bank's images. HTML that is typed stays text, but for a few plain tags."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import nh3
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator
from latex2mathml.converter import convert_to_element
from lxml import etree
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

# From an image's name to the address that serves it to this reader.
MediaUrl = Callable[[str], str]
MEDIA_REFERENCE = re.compile(r"media:([0-9a-f]{20}\.[a-z]{3,4})")
MAX_FORMULA_LENGTH = 2000

# Where a drop-down list or an answer box stands in a stem: [[1]].
_GAP = re.compile(r"\[\[([1-9][0-9]?)\]\]")
_PLAIN_TAG = re.compile(r"</?(sub|sup|u)>")
_LINE_BREAK = re.compile(r"<br ?/?>")
_HTML = "p br hr em strong s u sub sup code pre blockquote ul ol li h3 h4 h5 h6 table thead tbody tr th td img span"
_MATHML = (
    "math mrow mi mn mo ms mtext mspace mfrac msqrt mroot msub msup msubsup munder mover munderover mmultiscripts "
    "mprescripts none mtable mtr mtd mstyle mpadded mphantom menclose merror"
)
_MATHML_ATTRIBUTES = (
    "display displaystyle scriptlevel mathvariant stretchy fence separator form accent accentunder largeop lspace "
    "rspace movablelimits minsize maxsize linethickness width height depth notation columnalign columnspan rowspan"
)
_CLEANER = nh3.Cleaner(
    tags={*_HTML.split(), *_MATHML.split()},
    attributes={"img": {"src", "alt"}, "span": {"data-gap"}, "ol": {"start"}, "th": {"align"}, "td": {"align"}}
    | {tag: set(_MATHML_ATTRIBUTES.split()) for tag in _MATHML.split()},
    url_schemes={"http", "https", "data"},
)


def render_markdown(text: str, media_url: MediaUrl, *, with_gaps: bool = False) -> SafeString:
    """`with_gaps` makes an empty <span data-gap="1"> of each [[1]]."""
    return mark_safe(_CLEANER.clean(_MARKDOWN.render(text, {"media_url": media_url, "with_gaps": with_gaps})))


def render_phrase(text: str, media_url: MediaUrl) -> SafeString:
    """For an option: on one line, "1. " or "> 5" starts no list or quotation, and no paragraph is made."""
    if "\n" in text.strip():
        return render_markdown(text, media_url)
    return mark_safe(_CLEANER.clean(_MARKDOWN.renderInline(text.strip(), {"media_url": media_url})))


def plain_text(text: str) -> str:
    """The words alone, with formulas as they were typed and images as their alt text."""
    return _words(text, lambda token: token.content)


def excerpt(text: str, length: int) -> str:
    """The opening words, for a list. Gaps and LaTeX commands would mean nothing there."""

    def spell(token: Token) -> str:
        if token.type.startswith("math") and re.search(r"[\\_^{]", token.content):
            return "[formula]"
        return "____" if token.type == "gap" else token.content

    return Truncator(_words(text[: 6 * length], spell)).chars(length)


def _words(text: str, spell: Callable[[Token], str]) -> str:
    parts = tokens(text) if "\n" in text.strip() else _MARKDOWN.parseInline(text)[0].children or ()
    words = (
        " " if token.type == "inline" or token.type.endswith("break") else " " * token.block + spell(token)
        for token in parts
        if token.type != "html_inline"
    )
    return " ".join("".join(words).split())


def escape_markdown(text: str) -> str:
    """Markdown that shows this plain text as it is."""
    text = re.sub(r"[\\`*_$|~]|\[(?=\[)|(?<=!)\[|<(?=/?(?:su[bp]|u|br ?/?)>)|&(?=#?\w+;)", r"\\\g<0>", text)
    return re.sub(r"(?m)^[ \t]*([0-9]+(?=[.)](?:\s|$))|(?=[#>=]|[-+](?![\w.])))", r"\1\\", text)


def tokens(text: str) -> Iterator[Token]:
    """Each block, followed by what it holds."""
    for block in _MARKDOWN.parse(text):
        yield block
        yield from block.children or ()


def gaps(text: str) -> list[str]:
    """The number of each gap, leaving out any that is escaped or inside a formula."""
    return [token.content.strip("[]") for token in tokens(text) if token.type == "gap"] if "[[" in text else []


def media_names(texts: Iterable[str]) -> set[str]:
    return {name for text in texts for name in MEDIA_REFERENCE.findall(text)}


def image_faults(texts: Iterable[str]) -> list[str]:
    images = (token for text in texts if "![" in text for token in tokens(text) if token.type == "image")
    if all(MEDIA_REFERENCE.fullmatch(str(image.attrs["src"])) for image in images):
        return []
    return ["An image on another site cannot be shown. Upload it instead."]


@lru_cache(maxsize=4096)
def mathml(latex: str, *, display: bool = False) -> str | None:
    """The formula as MathML that has yet to be sanitised, or None if it cannot be read."""
    if len(latex) > MAX_FORMULA_LENGTH or re.search(r"\\(def|newcommand|newenvironment|DeclareMathOperator)", latex):
        return None
    try:
        source = convert_to_element(latex, display="block" if display else "inline")
        formula = _copy(source)
    except Exception:  # The converter's errors share no class.
        return None
    # A command that the converter does not know comes through as it was typed.
    if any(re.match(r"\\[a-zA-Z]", node.text or "") for node in formula.iter("mi")):
        return None
    return str(etree.tostring(formula, encoding="unicode", method="html"))


def _copy(source: Any) -> Any:
    """The converter writes symbols as character references inside text, beside whatever was typed."""
    node = etree.Element(source.tag, {name: value for name, value in source.attrib.items() if name != "xmlns"})
    node.text = re.sub(r"&#x([0-9A-Fa-f]+);", lambda code: chr(int(code[1], 16)), source.text or "")
    node.extend(map(_copy, source))
    return node


def _formula(_: Any, found: Sequence[Token], index: int, *__: Any) -> str:
    token = found[index]
    return mathml(token.content.strip(), display=token.type != "math_inline") or f"<code>{escape(token.content)}</code>"


def _image(_: Any, found: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    """Only the bank's own images are shown, so that no other site learns that an item was opened."""
    alt = escape(plain_text(found[index].content))
    stored = MEDIA_REFERENCE.fullmatch(str(found[index].attrs["src"]))
    return f'<img src="{escape(env["media_url"](stored[1]))}" alt="{alt}">' if stored else f"[{alt or 'image'}]"


def _cell(_: Any, found: Sequence[Token], index: int, *__: Any) -> str:
    side = str(found[index].attrs.get("style", "")).removeprefix("text-align:")
    return f'<{found[index].tag} align="{side}">' if side else f"<{found[index].tag}>"


def _heading(_: Any, found: Sequence[Token], index: int, *__: Any) -> str:
    """An item's headings rank below those of the page that shows it."""
    token = found[index]
    return f"<{'/' * (token.nesting < 0)}h{min(int(token.tag[1]) + 2, 6)}>"


def _gap(_: Any, found: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    typed = found[index].content
    return f'<span data-gap="{typed.strip("[]")}"></span>' if env.get("with_gaps") else typed


def _read_mark(state: StateInline, silent: bool) -> bool:
    for kind, pattern in (("gap", _GAP), ("html_inline", _PLAIN_TAG), ("hardbreak", _LINE_BREAK)):
        if mark := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push(kind, "", 0).content = mark[0]
            state.pos = mark.end()
            return True
    return False


# A candidate has nowhere to follow a link to. Indented text is more often pasted prose than code.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True, "maxNesting": 20})
_MARKDOWN.disable(["link", "autolink", "reference", "code"])
_MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
_MARKDOWN.inline.ruler.before("html_inline", "mark", _read_mark)
for _rule, _names in (
    (_formula, ("math_inline", "math_inline_double", "math_block")),
    (_gap, ("gap",)),
    (_image, ("image",)),
    (_cell, ("th_open", "td_open")),
    (_heading, ("heading_open", "heading_close")),
):
    for _name in _names:
        _MARKDOWN.add_render_rule(_name, _rule)
