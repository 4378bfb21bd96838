"""The items, quizzes and question banks of QTI 1.2 files."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from urllib.parse import unquote

from lxml.etree import _Element as Element

from itembank.errors import Refusal
from itembank.exchange.canvas.rules import Rules
from itembank.exchange.markup import local_name, stream_xml, text_of
from itembank.exchange.questions.collecting import Collection, Question, paragraphs
from itembank.exchange.questions.from_html import TextReader, plain_html
from itembank.exchange.questions.keys import fit_number, fit_picks, fit_text, mark_by_hand, number, single_choice
from itembank.exchange.questions.responses import Picks
from itembank.item_types.arranged import Matching
from itembank.item_types.choice import InlineChoice, MultipleResponse
from itembank.models import ItemRole
from itembank.rendering.images import CleanImage
from itembank.rendering.markdown import escape_markdown

_UNSUPPORTED = {
    "calculated_question": "it is a formula question, whose numbers are drawn anew for each candidate",
    "text_only_question": "it is text only, so there is nothing to answer",
    "file_upload_question": "the bank has no type of item for a file upload",
}


def read_canvas(
    collection: Collection, files: Iterable[tuple[str, bytes]], image: Callable[[str, str], CleanImage | None]
) -> None:
    for path, data in files:
        roles: dict[str, str] = {}
        for place, element in enumerate(stream_xml(data, "item", "assessment", "selection_ordering"), 1):
            if local_name(element) == "item":
                source = f"{path}#{place}"
                roles[source] = ItemRole.SCORED.value
                name = f"{element.get('title', '')} ({element.get('ident', place)})".strip()
                with collection.question(name, source) as question:
                    _read_item(TextReader(question, partial(_find, image, path), tex=True), element)
            elif local_name(element) == "assessment":
                collection.add_test(element.get("title") or element.get("ident", ""), roles)
                roles = {}
            elif element.find(".//{*}selection_number") is not None:
                collection.warnings.append(f"A quiz in {path} draws questions at random, which a form does not.")


def _find(image: Callable[[str, str], CleanImage | None], path: str, address: str) -> CleanImage | None:
    return image(path, re.sub(r"^\$IMS[-_]CC[-_]FILEBASE\$/?", "", unquote(address.partition("?")[0])))


def _fields(element: Element) -> dict[str, str]:
    fields = (
        element.iterfind(".//{*}qtimetadatafield")
        if local_name(element) == "item"
        else element.iterfind("{*}qtimetadata/*")
    )
    return {text_of(each.find("{*}fieldlabel")): text_of(each.find("{*}fieldentry")) for each in fields}


def _material(text: TextReader, parent: Element | None, *, outside: tuple[str, ...] = ()) -> str:
    """The text under an element, but for any that is inside the elements named by `outside`."""
    parts = []
    for each in () if parent is None else parent.iter("mattext", "matemtext", "matimage", "mataudio", "matvideo"):
        if outside and next(each.iterancestors(*outside), None) is not None:
            continue
        if each.tag in ("mattext", "matemtext"):
            parts.append(text.html(text_of(each) if "html" in each.get("texttype", "") else plain_html(text_of(each))))
        else:
            tag = {"matimage": "img"}.get(str(each.tag), "audio")
            parts.append(text.html(f'<{tag} src="{plain_html(each.get("uri", ""))}">'))
    return paragraphs(*parts)


def _read_item(text: TextReader, item: Element) -> None:
    question, wording, fields = text.question, text.question.wording, _fields(item)
    if (bank := next(item.iterancestors("{*}objectbank"), None)) is not None:
        question.category = [_fields(bank).get("bank_title", "")]
    for element in item.iterdescendants():
        element.tag = local_name(element)
    question.code = item.get("ident", "")
    question.attributes |= {"title": item.get("title", "")} if item.get("title") else {}
    kind = fields.get("question_type") or fields.get("cc_profile", "")
    if kind in _UNSUPPORTED:
        raise Refusal(_UNSUPPORTED[kind])
    lists, boxes = list(item.iter("response_lid")), list(item.iter("response_str", "response_num"))
    wording.stem = _material(text, item.find("presentation"), outside=("response_lid",))
    feedback = {each.get("ident", ""): _material(text, each) for each in item.iterfind("itemfeedback")}
    rules = Rules(item, float(number(fields.get("points_possible") or fields.get("cc_weighting"), "1")) or 1)
    if len(boxes) > 1 or (kind == "fill_in_multiple_blanks_question" and len(lists) > 1):
        raise Refusal(f"it has {len(boxes or lists)} blanks to type in, and an item here has one")
    if "essay" in kind or (boxes and not rules.conditions):
        mark_by_hand(question, rules.points)
    elif kind == "fill_in_multiple_blanks_question" and lists:
        _one_blank(question, lists[0], rules)
    elif lists and not boxes:
        _choices(text, lists, rules, feedback, kind)
    elif boxes and not lists:
        _typed(question, boxes[0], rules)
    else:
        raise Refusal("the bank has no type of item for its kind of response")
    question.explain(paragraphs(*dict.fromkeys(feedback.values())))


def _typed(question: Question, box: Element, rules: Rules) -> None:
    name = box.get("ident", "")
    if box.tag == "response_num" or box.find("render_fib[@fibtype='Decimal']") is not None:
        fit_number(question, lambda value: rules.score({name: [value]}), map(number, rules.named))
    else:
        fit_text(question, lambda typed: rules.score({name: [typed]}), rules.named)


def _place_gap(question: Question, response: Element, gap: int) -> None:
    name = text_of(response.find("material/mattext")) or response.get("ident", "").removeprefix("response_")
    question.wording.stem = question.wording.stem.replace(escape_markdown(f"[{name}]"), f"[[{gap}]]")


def _one_blank(question: Question, response: Element, rules: Rules) -> None:
    """Canvas lists a blank's accepted answers as options, and names only the first in its rules."""
    _place_gap(question, response, 1)
    accepted = [" ".join(text_of(label).split()) for label in response.iter("response_label")]
    folded = {each.casefold() for each in accepted}
    fit_text(question, lambda typed: rules.points * (typed.casefold() in folded), accepted)


def _choices(text: TextReader, lists: list[Element], rules: Rules, feedback: dict[str, str], kind: str) -> None:
    question, wording = text.question, text.question.wording
    meanings, letters = {}, {}
    is_match = kind == "matching_question" or (len(lists) > 1 and kind != "multiple_dropdowns_question")
    for place, response in enumerate(lists, 1):
        gap = str(place) if kind == "multiple_dropdowns_question" else ""
        own_text = _material(text, response, outside=("response_label",))
        row = f"{question.add_option(own_text, prompt=True)}-" if is_match else ""
        if gap:
            _place_gap(question, response, place)
        elif not is_match:
            wording.stem = paragraphs(wording.stem, own_text)
        for label in response.iter("response_label"):
            name, words = label.get("ident", ""), _material(text, label)
            if (name, words, gap) not in letters:
                rationale = feedback.pop(f"{name}_fb", "")
                letters[name, words, gap] = question.add_option(words, rationale=rationale, gap=gap)
            meanings[row + letters[name, words, gap]] = (response.get("ident", ""), name)
    wording.item_type = Matching.name if is_match else InlineChoice.name if gap else single_choice(wording)
    if not is_match and lists[0].get("rcardinality", "").lower() == "multiple":
        wording.item_type = MultipleResponse.name
    elif lists[0].get("rcardinality", "").lower() == "ordered":
        raise Refusal("ordered responses in QTI 1.2 are not read")

    def score(picks: Picks) -> float:
        given: dict[str, list[str]] = {}
        for response, name in map(meanings.__getitem__, picks):
            given.setdefault(response, []).append(name)
        return rules.score(given)

    correct = [pick for pick, meaning in meanings.items() if meaning in rules.credited]
    one_only = wording.item_type == single_choice(wording)
    fit_picks(question, score, correct[:1] if one_only else correct, plain=kind.endswith("_question"))
    if kind == "multiple_answers_question" and "points" not in wording.key:
        question.notes.append(
            "it is scored all or nothing, as the file says, though Canvas itself gives partial credit"
        )
