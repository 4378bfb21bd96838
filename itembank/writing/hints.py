"""The usual flaws in an item. A hint never stops a writer, since each has its honest exceptions."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from itembank.item_types import ITEM_TYPES
from itembank.item_types.arranged import sides
from itembank.item_types.choice import InlineChoice, MultipleResponse, SingleChoice
from itembank.models import Revision
from itembank.rendering.markdown import mathml, plain_text, tokens

_CHOICES = (SingleChoice.name, MultipleResponse.name, InlineChoice.name)
_OF_THE_ABOVE = re.compile(r"\b(all|none|both|neither) of (the above|these)\b", re.IGNORECASE)
_NEGATIVE = re.compile(r"(?<!\bat )\b(not|except|never|least|incorrect|false|cannot|untrue)\b")
_ABSOLUTE = re.compile(r"\b(always|never)\b", re.IGNORECASE)
_EMPHASIS = re.compile(r"(\*\*?|__?)(?=\S).+?(?<=\S)\1|<u>.*?</u>")
_FILE_NAME = re.compile(r"\.(png|jpe?g|gif|webp|svg)$|^(image|picture|figure|photo)$", re.IGNORECASE)
# A key stands out if it is this much longer than every other option, both as a ratio and in characters.
_LONGER_RATIO, _LONGER_BY = 1.2, 8


def hints(revision: Revision) -> list[str]:
    found = [*_repeats(revision), *_markup(revision)]
    if ITEM_TYPES[revision.item_type].has_key:
        found += _negatives(revision)
    if revision.item_type in _CHOICES:
        for _, options in groupby(revision.options, key=lambda option: option.get("gap")):
            texts = {option["id"]: plain_text(option["text"]) for option in options if option["text"].strip()}
            found += _cues(texts, revision.key.get("correct", []))
    return list(dict.fromkeys(found))


def _cues(texts: dict[str, str], correct: list[str]) -> Iterator[str]:
    keyed = [len(text) for letter, text in texts.items() if letter in correct]
    others = [len(text) for letter, text in texts.items() if letter not in correct]
    if keyed and others and min(keyed) >= max(max(others) * _LONGER_RATIO, max(others) + _LONGER_BY):
        yield "The right answer is the longest option, which test-wise candidates notice. Even out the lengths."
    if len(keyed) > 1 and not others:
        yield "Every option is right, so choosing them all earns full credit. Add one that is wrong."
    for letter, text in texts.items():
        if phrase := _OF_THE_ABOVE.search(text):
            yield f"Option {letter} says “{phrase[0]}”, which rewards partial knowledge. Write a real answer instead."
        elif letter not in correct and (word := _ABSOLUTE.search(text)):
            yield f"Option {letter} says “{word[0]}”. Candidates learn that such options are usually wrong."


def _negatives(revision: Revision) -> Iterator[str]:
    """Only the sentence that asks matters: a case may well say that a client has not eaten."""
    sentences = re.split(r"(?<=[.?!])\s+|\n+", _EMPHASIS.sub("", revision.stem).strip())
    for sentence in [each for each in sentences if each.endswith("?")] or sentences[-1:]:
        if word := _NEGATIVE.search(sentence):
            yield f"The word “{word[0]}” is easy to miss. Ask the question positively, or put the word in bold."


def _repeats(revision: Revision) -> Iterator[str]:
    for options in sides(revision):
        # Case can be the whole difference between two options, as in mL and ML, but not at the start of a sentence.
        texts = {each["id"]: (each.get("gap"), _comparable(each["text"])) for each in options if each["text"].strip()}
        for text, times in Counter(texts.values()).items():
            if times > 1:
                same = [letter for letter, other in texts.items() if other == text]
                yield f"Options {' and '.join(same)} are the same."


def _comparable(text: str) -> str:
    text = " ".join(text.split()).rstrip(".")
    return text[:1].lower() + text[1:]


def _markup(revision: Revision) -> Iterator[str]:
    for token in (token for text in revision.texts if "$" in text or "![" in text for token in tokens(text)):
        if token.type == "image" and (not token.content.strip() or _FILE_NAME.search(token.content.strip())):
            yield "An image has no alt text. Between its square brackets, describe it for those who cannot see it."
        elif token.type.startswith("math_") and mathml(token.content.strip()) is None:
            yield f"The formula {token.content.strip()[:60]} cannot be read, so it is shown as you typed it."
