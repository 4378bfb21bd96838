"""One `assessmentItem`, with its passage and images."""

import re
from functools import partial

from lxml.etree import _Element as Element

from itembank.errors import Refusal
from itembank.exchange.grids import decode_text
from itembank.exchange.packages import Package
from itembank.exchange.qti.interactions import FEEDBACK, Interactions
from itembank.exchange.qti.rules import read_rules
from itembank.exchange.qti.spelling import TOOL, code_of, is_true, parse_qti
from itembank.exchange.qti.variables import Variable, read_variables
from itembank.exchange.questions.collecting import Question, paragraphs
from itembank.exchange.questions.from_html import TextReader, parse_html, remove
from itembank.exchange.questions.keys import NoCredit, mark_by_hand, number
from itembank.exchange.questions.marked_parts import SCORED_ELSEWHERE, take_marked_parts, without_last_gap
from itembank.item_types.score_only import ScoreOnly
from itembank.rendering.images import CleanImage, clean_image

_NOT_STEM = ("rubricblock", "templateblock", "templateinline", "cataloginfo", *FEEDBACK)


class ItemReader:
    """Reads each image and passage of a package once."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self._images: dict[str, CleanImage] = {}
        self._passages: dict[str, Question] = {}

    def image(self, beside: str, address: str) -> CleanImage | None:
        if (path := self.package.find(address, beside)) and path not in self._images:
            self._images[path] = clean_image(self.package.read(path))
        return self._images.get(path or "")

    def read(self, question: Question, data: bytes) -> None:
        item = parse_qti(data)
        question.code = code_of(item.get("identifier", "")) or question.name
        if question.code != question.name.rpartition("/")[2].removesuffix(".xml"):
            question.name = f"{question.code} ({question.name})"
        else:
            question.name = question.code
        if (title := item.get("title", "").strip()) not in ("", question.code):
            question.attributes.setdefault("title", title)
        if (body := item.find("itembody")) is None:
            raise Refusal("it has no body")
        if item.find("templateprocessing/*") is not None:
            raise Refusal("it is a template, whose numbers and key are drawn anew for each candidate")
        elements = [each for each in body.iter() if str(each.tag).endswith("interaction")]
        if not elements:
            raise Refusal("it has no interaction, so there is nothing to answer")
        text = TextReader(question, partial(self.image, question.source))
        variables = read_variables(item, case_sensitive=b"imsqtiasi_v3" not in data[:4000])
        by_hand = elements[0].get("class") == SCORED_ELSEWHERE
        interactions = Interactions(text, elements, variables)
        interactions.read_options()
        if is_true(item, "adaptive"):
            raise Refusal("it is adaptive: it changes as the candidate answers")
        self._take_passages(question, item, body)
        take_marked_parts(text, body)
        _take_notes(text, item)
        for each in [*body.iter("prompt", "contentbody", "figure"), *elements]:
            if each.tag != "answergap":
                each.tag = "div"
                each.attrib.clear()
        question.wording.stem = text.inside(body)
        if not interactions.meanings:
            question.wording.stem = without_last_gap(question.wording.stem)
        if by_hand:
            return mark_by_hand(question, _declared_highest(item, variables), ScoreOnly.name)
        return _score(question, item, interactions, variables)

    def _take_passages(self, question: Question, item: Element, body: Element) -> None:
        pages = [each for each in body.iter("object") if re.search("html|xml$|^text/plain", each.get("type", ""))]
        pages = [each for each in pages if not each.get("type", "").startswith("image")]
        for reference in [*item.iterchildren("assessmentstimulusref"), *body.iter("include"), *pages]:
            passage = self._passage(reference.get("href") or reference.get("data") or "", question.source)
            question.stimulus = question.stimulus or passage.code
            question.wording.stimulus_text = paragraphs(question.wording.stimulus_text, passage.wording.stem)
            question.images |= passage.images
            question.notes += passage.notes
            remove(reference)

    def _passage(self, address: str, beside: str) -> Question:
        path = self.package.find(address, beside)
        if path is None or not path.lower().endswith((".xml", ".html", ".htm", ".xhtml")):
            raise Refusal(f"its passage {address[:80]} is not in the package")
        if path not in self._passages:
            data = self.package.read(path)
            root = parse_qti(data) if path.lower().endswith(".xml") else parse_html(decode_text(data) or "")
            if next(root.iter("include"), None) is not None:
                raise Refusal(f"its passage {path} includes another file")
            passage = Question(path, code=re.sub(r"(/qti)?\.\w+$", "", path))
            if root.tag == "assessmentstimulus":
                passage.code = root.get("label", "") if root.get("toolname") == TOOL else root.get("identifier", path)
            body = next(root.iter("stimulusbody"), root)
            passage.wording.stem = TextReader(passage, partial(self.image, path)).inside(body)
            self._passages[path] = passage
        return self._passages[path]


def _take_notes(text: TextReader, item: Element) -> None:
    """Feedback and notes for markers become the rationale, so that no candidate sees them."""
    for element in list(item.iter(*_NOT_STEM)):
        if element.tag == "rubricblock" and "candidate" in element.get("view", ""):
            element.tag = "div"
            continue
        if element.tag != "cataloginfo" and item in element.iterancestors():
            text.question.explain(text.inside(element))
        remove(element)


def _declared_highest(item: Element, variables: dict[str, Variable]) -> float | None:
    score = item.find("outcomedeclaration[@identifier='SCORE'][@normalmaximum]")
    if score is not None:
        return float(number(score.get("normalmaximum")))
    return float(number(str(variables["MAXSCORE"].default or 1))) if "MAXSCORE" in variables else None


def _score(question: Question, item: Element, interactions: Interactions, variables: dict[str, Variable]) -> None:
    processing, responses = item.find("responseprocessing"), interactions.responses
    has_rules = processing is not None and bool(len(processing) or processing.attrib)
    if interactions.is_essay and not has_rules:
        return mark_by_hand(question, _declared_highest(item, variables))
    if len(responses) > 1 and (processing is None or not len(processing)):
        raise Refusal("it has several responses, and no rules that say how they make one score")
    try:
        rules = read_rules(processing, variables, responses[0])
        interactions.fit_key(rules, trusted=item.get("toolname") == TOOL)
    except Refusal as refusal:
        if interactions.is_essay:
            question.notes.append("the file's scoring rules were left out, so people mark it")
            return mark_by_hand(question, _declared_highest(item, variables))
        if not isinstance(refusal, NoCredit) or len(responses) > 1:
            raise
        return _keep_without_key(question, _declared_highest(item, variables))
    if not has_rules:
        question.notes.append("the file has no scoring rules, so its stated right response scores it")
    return None


def _keep_without_key(question: Question, highest: float | None) -> None:
    wording = question.wording
    listed = "\n".join(f"{option['id']}\\) {option['text']}" for option in wording.options)
    wording.stem, wording.options = paragraphs(wording.stem, listed), []
    question.notes.append("its key is missing or incomplete, so it is kept as an item that is scored elsewhere")
    mark_by_hand(question, highest or 1, ScoreOnly.name)
