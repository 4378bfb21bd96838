"""Presentation MathML as the TeX that items hold."""

import re

from lxml.etree import _Element as Element

from itembank.errors import Refusal
from itembank.exchange.markup import local_name

_TEX_ENCODINGS = {"application/x-tex", "tex", "latex", "application/x-latex", "text/x-tex"}
_FUNCTION = re.compile(r"(arc)?(sin|cos|tan)|(sin|cos|tan)h|sec|csc|cot|log|ln|exp|lim|min|max|det|gcd")
_CHARACTERS = str.maketrans(
    {character: f"\\{character}" for character in "{}%#&_$"}
    | {"\\": r"\backslash ", "^": r"\hat{}", "~": r"\sim ", "\xa0": r"\ ", "\N{MINUS SIGN}": "-"}
    | {"\N{MULTIPLICATION SIGN}": r"\times ", "÷": r"\div ", "±": r"\pm ", "·": r"\cdot ", "⋅": r"\cdot "}
    | {"≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ", "≈": r"\approx ", "→": r"\to ", "∈": r"\in ", "|": r"\vert "}
    | {"∑": r"\sum ", "∏": r"\prod ", "∫": r"\int ", "∞": r"\infty "}
    # Function application, and invisible times, comma and plus.
    | dict.fromkeys("\u2061\u2062\u2063\u2064", "")
)
_VARIANTS = {"bold": "mathbf", "bold-italic": "mathbf", "double-struck": "mathbb", "script": "mathcal"}
_ACCENTS = {"¯": "overline", "‾": "overline", "―": "overline", "^": "hat", "→": "vec", "\u20d7": "vec", "˙": "dot"}
_ENCLOSURES = {"box": "boxed", "top": "overline", "bottom": "underline", "radical": "sqrt"}
_LAYOUTS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{base}^{{{1}}}",
    "msub": "{base}_{{{1}}}",
    "msubsup": "{base}_{{{1}}}^{{{2}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{base}_{{{1}}}^{{{2}}}",
}
_ROWS = {"math", "mrow", "mstyle", "mpadded", "mtd", "none"}


def tex_of(math: Element) -> str:
    """Raises `Refusal` for a formula that would lose its meaning."""
    return " ".join(_tex(math).split())


def _tex(element: Element) -> str:
    name = local_name(element)
    if name in ("mi", "mn", "mo", "mtext", "ms"):
        return _token(name, element)
    if name == "semantics":
        source = next((each.text for each in element if each.get("encoding", "").lower() in _TEX_ENCODINGS), None)
        tex = re.sub(r"^(\\[(\[]|\$+)(.*?)(\\[)\]]|(?<!\\)\$+)$", r"\2", (source or "").strip(), flags=re.S)
        return tex or "".join(map(_tex, element[:1]))
    if name == "mmultiscripts":
        return _multiscripts(element)
    parts = [_tex(child) for child in element]
    if name in _ROWS:
        return " ".join(parts)
    if name in _LAYOUTS:
        return _layout(name, element, parts)
    if name == "msqrt" or (name == "menclose" and element.get("notation") in _ENCLOSURES):
        return rf"\{_ENCLOSURES[element.get('notation', 'radical')]}{{{' '.join(parts)}}}"
    if name == "mfenced":
        start, end = (element.get(side, usual) or "." for side, usual in (("open", "("), ("close", ")")))
        inside = element.get("separators", ",").strip()[:1].join(parts)
        return rf"\left{start.translate(_CHARACTERS)} {inside} \right{end.translate(_CHARACTERS)}"
    if name == "mtable":
        return r"\begin{matrix} " + r" \\ ".join(parts) + r" \end{matrix}"
    if name == "mtr":
        return " & ".join(parts)
    if name in ("mspace", "mphantom"):
        return r"\,"
    if name in ("annotation", "annotation-xml", "maligngroup", "malignmark"):
        return ""
    raise Refusal(f"a formula uses the MathML element {name}, which has no counterpart here")


def _token(name: str, element: Element) -> str:
    text = re.sub(r"[ \t\r\n]+", " ", "".join(map(str, element.itertext()))).strip(" ")
    if name in ("mtext", "ms"):
        pieces = re.split(r"([{}\\$%])", text)
        return "".join(
            piece.translate(_CHARACTERS) if place % 2 else rf"\text{{{piece}}}" * bool(piece)
            for place, piece in enumerate(pieces)
        )
    if _FUNCTION.fullmatch(text):
        return rf"\{text}"
    upright = (name == "mi" and len(text) > 1) or element.get("mathvariant") == "normal"
    style = _VARIANTS.get(element.get("mathvariant", ""), "mathrm" if upright and text.isalpha() else "")
    return rf"\{style}{{{text.translate(_CHARACTERS)}}}" if style else text.translate(_CHARACTERS)


def _layout(name: str, element: Element, parts: list[str]) -> str:
    if len(parts) != (3 if name in ("msubsup", "munderover") else 2):
        raise Refusal(f"a formula has a {name} with {len(parts)} parts")
    if name == "mover" and (accent := _ACCENTS.get((element[1].text or "").strip())):
        return rf"\{accent}{{{parts[0]}}}"
    if name == "mfrac" and re.fullmatch(r"0+(\.0*)?[a-z]*", element.get("linethickness", "")):
        return rf"{{{parts[0]} \atop {parts[1]}}}"
    base = parts[0] if re.fullmatch(r"\w|\\[a-z]+ ?", parts[0]) else f"{{{parts[0]}}}"
    return _LAYOUTS[name].format(*parts, base=base)


def _multiscripts(element: Element) -> str:
    split = next((place for place, child in enumerate(element) if local_name(child) == "mprescripts"), len(element))

    def scripts(children: list[Element]) -> str:
        pairs = zip(children[::2], children[1::2], strict=False)
        return "".join(f"{{}}_{{{_tex(low)}}}^{{{_tex(high)}}}" for low, high in pairs)

    return scripts(element[split + 1 :]) + "".join(map(_tex, element[:1])) + scripts(element[1:split])
