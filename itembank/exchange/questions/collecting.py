"""Gathering the questions of a file. Each one ends as a record, or is skipped by name with the reason."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from string import ascii_uppercase

from itembank.errors import Refusal, name_some
from itembank.exchange.records import MAX_ITEMS, FormRecord, ItemBatch, ItemRecord, Option, Skip
from itembank.item_types import ITEM_TYPES
from itembank.item_types.base import MAX_OPTIONS
from itembank.models import Revision
from itembank.models.base import CODE_LENGTH

MAX_ITEM_CHARACTERS = 200_000
MAX_FILE_CHARACTERS = 500_000_000
BLANK = "(blank)"


@dataclass
class Question:
    """One question while it is read. `name` is what a message calls it, and `source` what its file's tests do."""

    name: str
    source: str = ""
    code: str = ""
    wording: Revision = field(default_factory=Revision)
    category: Sequence[str] = ()
    stimulus: str = ""
    enemies: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    images: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add_option(self, text: str, *, prompt: bool = False, rationale: str = "", gap: str = "") -> str:
        """Returns its id."""
        number = sum(option["id"].isdigit() == prompt for option in self.wording.options)
        if number == MAX_OPTIONS:
            raise Refusal(f"it has more than {MAX_OPTIONS} options")
        if not text:
            self.notes.append(f"an option with no text now reads {BLANK}")
        option: Option = {"id": str(number + 1) if prompt else ascii_uppercase[number], "text": text or BLANK}
        self.wording.options.append(option | {k: v for k, v in (("gap", gap), ("rationale", rationale)) if v})
        return option["id"]

    def explain(self, text: str) -> None:
        self.wording.rationale = paragraphs(self.wording.rationale, text)

    def add_tags(self, tags: Iterable[str]) -> None:
        """A tag such as "level: 3" is an attribute."""
        plain = []
        for tag in filter(None, map(str.strip, tags)):
            name, _, value = tag.partition(": ")
            if value and name == "enemy":
                self.enemies.append(value)
            elif value:
                self.attributes[name] = value
            else:
                plain.append(tag)
        if plain:
            self.attributes["tags"] = ", ".join(plain)


class Collection:
    def __init__(self, source: str) -> None:
        self.source = source
        self.skipped: list[Skip] = []
        self.warnings: list[str] = []
        self._read: list[tuple[ItemRecord, str, tuple[str, ...], list[str]]] = []
        self._tests: dict[str, dict[str, str]] = {}
        self._images: dict[str, bytes] = {}
        self._characters = 0

    @contextmanager
    def question(self, name: str, source: str = "") -> Iterator[Question]:
        """Fill in the question. A `Refusal` skips it."""
        if len(self._read) + len(self.skipped) >= MAX_ITEMS or self._characters > MAX_FILE_CHARACTERS:
            limits = f"{MAX_ITEMS:,} items or {MAX_FILE_CHARACTERS:,} characters"
            raise Refusal(f"it holds over the limit of {limits}, so split it into several files")
        question = Question(name, source)
        try:
            yield question
            record = self._record(question)
        except Refusal as refusal:
            self.skipped.append({"item": question.name, "reason": refusal.message.removesuffix(".")})
        else:
            self._read.append((record, question.source, tuple(filter(None, question.category)), question.notes))
            self._images |= question.images

    def add_test(self, name: str, roles: dict[str, str]) -> None:
        """`roles` goes by each question's `source`."""
        self._tests[_free(as_code(name) or "test", self._tests)] = roles

    def batch(self, kind: str) -> ItemBatch:
        codes = _distinct_codes([(record, source) for record, source, *_ in self._read])
        contents, parents = _content_codes({path for _, _, path, _ in self._read})
        records, noted = [], defaultdict(list)
        for code, (record, _, path, notes) in zip(codes, self._read, strict=True):
            if record.code != code and not record.spare_code:
                notes.append("the file gives several items one name, so each has a code of its own")
            spare = record.spare_code if record.code == code else ""
            records.append(replace(record, code=code, spare_code=spare, content=contents.get(path, "")))
            for note in dict.fromkeys(notes):
                noted[note].append(code)
        warnings = [*self.warnings, *(f"{name_some(names)}: {note}." for note, names in noted.items())]
        by_source = {source: code for code, (_, source, *_) in zip(codes, self._read, strict=True)}
        forms = []
        for name, roles in self._tests.items():
            if kept := {by_source[source]: role for source, role in roles.items() if source in by_source}:
                forms.append(FormRecord(name, kept))
            if len(kept) < len(roles):
                warnings.append(f"The test {name} lacks {len(roles) - len(kept)} of its {len(roles)} items.")
        return ItemBatch(records, self.source, (), self.skipped, warnings, self._images, forms, parents, kind)

    def _record(self, question: Question) -> ItemRecord:
        wording = question.wording
        if (length := sum(map(len, wording.texts))) > MAX_ITEM_CHARACTERS:
            raise Refusal(f"its text is over the limit of {MAX_ITEM_CHARACTERS:,} characters")
        self._characters += length
        item_type = ITEM_TYPES[wording.item_type]
        item_type.settle(wording)
        if faults := item_type.faults(wording):
            raise Refusal(f"it is not a complete {item_type.name} item. {' '.join(faults)}")
        record = as_record(as_code(question.code), wording)
        details = {"stimulus": as_code(question.stimulus), "enemies": question.enemies, "complete": True}
        if not record.code:
            details |= {"code": f"Q-{_digest(wording.stem)}", "spare_code": f"Q-{_fingerprint(record)}"}
        return replace(record, attributes=question.attributes, **details)  # type: ignore[arg-type]


def as_record(code: str, revision: Revision) -> ItemRecord:
    same = ("stem", "options", "item_type", "max_score", "rationale", "stimulus_text", "unit", "rubric", "references")
    key = ITEM_TYPES[revision.item_type].write_key(revision.key) if revision.key else ""
    return ItemRecord(code, key=key, **{name: getattr(revision, name) for name in same})


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def as_code(name: str) -> str:
    code = " ".join("".join(each if each.isprintable() else " " for each in name).split())
    return code if len(code) <= CODE_LENGTH else f"{code[: CODE_LENGTH - 11]}-{_digest(code)}"


def _digest(*texts: str) -> str:
    return hashlib.sha256("\n".join(" ".join(text.split()) for text in texts).encode()).hexdigest()[:10]


def _fingerprint(record: ItemRecord) -> str:
    return _digest(record.stem, record.item_type, *(option["text"] for option in record.lettered_options))


def _free(code: str, taken: dict[str, dict[str, str]]) -> str:
    return as_code(f"{code}-{len(taken) + 1}") if code in taken else code


def _distinct_codes(read: list[tuple[ItemRecord, str]]) -> list[str]:
    """Items that share a code are told apart by their files, or else by what they say, which reordering leaves."""
    codes = [record.code for record, _ in read]
    for other in (
        lambda record, source: re.sub(r"(?i)^.*/|\.xml$", "", source) if source.endswith(".xml") else record.code,
        lambda record, source: source.removesuffix(".xml") if source.endswith(".xml") else record.code,
        lambda record, source: record.spare_code or f"{record.code}-{_digest(record.stem)}",
    ):
        counts = Counter(codes)
        codes = [code if counts[code] == 1 else as_code(other(*each)) for code, each in zip(codes, read, strict=True)]
    seen: Counter[str] = Counter()
    for place, code in enumerate(codes):
        seen[code] += 1
        codes[place] = code if seen[code] == 1 else as_code(f"{code} ({seen[code]})")
    return codes


def _content_codes(paths: set[tuple[str, ...]]) -> tuple[dict[tuple[str, ...], str], dict[str, str]]:
    """The code of each path of categories, and each code's parent. A name that repeats takes its whole path."""
    nodes = {path[:depth] for path in paths for depth in range(1, min(len(path), 20) + 1)}
    counts = Counter(as_code(node[-1]) for node in nodes)
    codes = {node: as_code(node[-1] if counts[as_code(node[-1])] == 1 else "/".join(node)) for node in sorted(nodes)}
    parents = {code: codes[node[:-1]] for node, code in codes.items() if len(node) > 1}
    return {path: codes[path[:20]] for path in paths if path}, parents
