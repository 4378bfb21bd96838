"""Prepared HTML in the bank's dialect of Markdown."""

import re
from typing import Any

from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from itembank.rendering.markdown import escape_markdown

TEX = re.compile(r"\\\((.{1,2000}?)\\\)|\\\[(.{1,2000}?)\\\]|\$\$(.{1,2000}?)\$\$", re.DOTALL)

# Stand for delimiters until their neighbours are known.
_OPEN_BOLD, _CLOSE_BOLD, _OPEN_ITALIC, _CLOSE_ITALIC, _OPEN_TEX, _CLOSE_TEX = _MARKS = (
    "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5"
)
_DELIMITERS = str.maketrans(dict(zip(_MARKS, ["**", "**", "*", "*", "$", "$"], strict=True)))
_OPEN, _CLOSE = f"[{_OPEN_BOLD}{_OPEN_ITALIC}]", f"[{_CLOSE_BOLD}{_CLOSE_ITALIC}]"
_PUNCTUATION = rf"[^\w\s{_MARKS[:4]}]"
# Markdown would not see a delimiter beside these letters and digits, unless they are written as references.
_TOO_CLOSE = re.compile(
    rf"[0-9](?={_OPEN_TEX})|(?<={_CLOSE_TEX})[0-9]|[^\W_](?={_OPEN}+{_PUNCTUATION})"
    rf"|(?<={_PUNCTUATION}{_CLOSE})[^\W_]|(?<={_PUNCTUATION}{_CLOSE}{_CLOSE})[^\W_]"
)
_SPACE = re.compile(rf"[ \t\r\n{_MARKS}]+")
_IN_LINE = {"span", "b", "strong", "i", "em", "u", "s", "sub", "sup", "a", "code", "formula", "answergap", "img"}


def to_markdown(html: str, *, tex: bool) -> str:
    writer = _WRITERS[tex]
    return _finished(writer.convert_soup(BeautifulSoup(html, "html.parser")))


def phrase(text: str, *, tex: bool = False) -> str:
    """The same for text with no markup."""
    return _finished(_escaped(_SPACE.sub(" ", text).strip(), tex=tex, starts_line=True))


def _finished(text: str) -> str:
    text = text.replace(_CLOSE_BOLD + _OPEN_BOLD, "").replace(_CLOSE_ITALIC + _OPEN_ITALIC, "")
    text = text.replace(_CLOSE_TEX + _OPEN_TEX, f"{_CLOSE_TEX} {_OPEN_TEX}")
    text = _TOO_CLOSE.sub(lambda found: f"&#{ord(found[0])};", text).translate(_DELIMITERS)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n"))).strip()


def _formula(tex: str, *, display: bool) -> str:
    tex = re.sub(r"(?<!\\)\$", r"\\$", " ".join(tex.split()).removesuffix("\\"))
    return tex and (f"{_OPEN_TEX}${tex}${_CLOSE_TEX}" if display else f"{_OPEN_TEX}{tex}{_CLOSE_TEX}")


def _escaped(text: str, *, tex: bool, starts_line: bool) -> str:
    parts = TEX.split(text) if tex else [text]
    written = []
    for place, part in enumerate(parts):
        if place % 4:
            written.append(_formula(part or "", display=place % 4 > 1))
        else:
            written.append(escape_markdown(part) if starts_line and not place else escape_markdown(f"x{part}")[1:])
    return "".join(written)


def _wrapped(text: str, start: str, end: str) -> str:
    """Each line apart, with the spaces at its ends outside."""
    return "\n".join(
        line.replace(core, start + core + end, 1) if (core := line.strip()) else line for line in text.split("\n")
    )


class _Writer(MarkdownConverter):
    def __init__(self, *, tex: bool) -> None:
        super().__init__(bullets="-", heading_style="atx", table_infer_header=False)
        self.tex = tex

    def process_text(self, el: Any, parent_tags: Any = None) -> str:
        if "_noformat" in parent_tags:
            return str(el) if "pre" in parent_tags else _SPACE.sub(" ", el)
        before = el.previous_sibling
        starts_line = before is None or before.name not in _IN_LINE
        text = _SPACE.sub(" ", el)
        if starts_line and (before is not None or el.parent.name not in _IN_LINE):
            text = text.lstrip()
        return _escaped(text, tex=self.tex, starts_line=starts_line and not text.startswith(" "))

    def convert_formula(self, el: Any, text: str, parent_tags: set[str]) -> str:
        formula = _formula(el["tex"], display=el.get("display") == "block")
        return formula.replace("|", r"\|") if "_inline" in parent_tags else formula

    def convert_answergap(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"[[{el['number']}]]"

    def convert_img(self, el: Any, text: str, parent_tags: set[str]) -> str:
        alt = re.sub(r"[\\\[\]`*_$|<&~]", r"\\\g<0>", " ".join(el["alt"].split()))
        return f"![{alt}]({el['src']})"

    def convert_a(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return text

    def convert_br(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return "<br>" if "_inline" in parent_tags and el.next_sibling else "\n"

    def convert_b(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return text if parent_tags & {"b", "strong", "_noformat"} else _wrapped(text, _OPEN_BOLD, _CLOSE_BOLD)

    def convert_i(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return text if parent_tags & {"i", "em", "_noformat"} else _wrapped(text, _OPEN_ITALIC, _CLOSE_ITALIC)

    def convert_u(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return text if "_noformat" in parent_tags else _wrapped(text, f"<{el.name}>", f"</{el.name}>")

    def convert_strike(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return _wrapped(text, "~~", "~~")

    def convert_hN(self, n: int, el: Any, text: str, parent_tags: set[str]) -> str:  # noqa: N802
        """The bank shows its first rank of heading as h3."""
        return text if "_inline" in parent_tags else f"\n\n{'#' * min(max(n - 2, 1), 4)} {' '.join(text.split())}\n\n"

    def convert_dd(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"\n{text.strip()}\n"

    def convert_list(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"\n{text.rstrip()}\n" if "li" in parent_tags else f"\n\n{text}\n\n"

    convert_strong = convert_b
    convert_em = convert_i
    convert_sub = convert_sup = convert_u
    convert_ul = convert_ol = convert_list


_WRITERS = {tex: _Writer(tex=tex) for tex in (False, True)}
