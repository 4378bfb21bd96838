"""A package of items. Manifests leave files out, so each XML file is taken for what it says it is."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml.etree import _Element as Element

from itembank.errors import Refusal
from itembank.exchange.canvas.reader import read_canvas
from itembank.exchange.markup import local_name, root_name, stream_xml, text_of
from itembank.exchange.packages import Archive, Package
from itembank.exchange.qti.item_reader import ItemReader
from itembank.exchange.qti.spelling import code_of, parse_qti
from itembank.exchange.qti.usage import read_usage_data
from itembank.exchange.questions.collecting import Collection
from itembank.exchange.records import ItemBatch
from itembank.models import ItemRole

ITEM_ROOTS = ("assessmentItem", "qti-assessment-item")
TEST_ROOTS = ("assessmentTest", "qti-assessment-test")
USAGE_ROOTS = ("usageData", "qti-usage-data")
_LOM = {"title": "general/title", "description": "general/description"}
_LOM |= {"version": "lifecycle/version", "source_status": "lifecycle/status/value"}


@dataclass
class _Metadata:
    attributes: dict[str, str] = field(default_factory=dict)
    keywords: list[str] = field(default_factory=list)
    category: list[str] = field(default_factory=list)


def read_single_item(name: str, data: bytes, neighbours: Package) -> ItemBatch:
    parse_qti(data)
    collection = Collection(name)
    with collection.question(name, name) as question:
        ItemReader(neighbours).read(question, data)
    return collection.batch("QTI")


def read_package(name: str, archive: Archive) -> ItemBatch:
    collection, reader = Collection(name), ItemReader(archive)
    listed = _manifests(archive, collection)
    tests, canvas, found = [], [], False
    for path in dict.fromkeys([*listed, *(path for path in archive.paths if path.lower().endswith((".xml", ".qti")))]):
        try:
            data = archive.read(path)
        except Refusal as refusal:
            collection.skipped.append({"item": path, "reason": refusal.message})
            continue
        root = root_name(data)
        if root in ITEM_ROOTS or (path in listed and root != "questestinterop"):
            found, metadata = True, listed.get(path, _Metadata())
            with collection.question(path, path) as question:
                question.attributes, question.category = metadata.attributes, metadata.category
                question.add_tags(metadata.keywords)
                reader.read(question, data)
        elif root == "questestinterop":
            canvas.append(path)
        elif root in TEST_ROOTS:
            tests.append(path)
        elif root in USAGE_ROOTS:
            collection.warnings.append(usage_notice(path, data))
    if not (found or canvas or collection.skipped):
        raise Refusal(" ".join(["it holds no QTI items.", *collection.warnings]).removesuffix("."))
    read_canvas(collection, ((path, archive.read(path)) for path in _fullest(canvas)), reader.image)
    for path in tests:
        try:
            test = parse_qti(archive.read(path))
            roles = dict(_references(test, path, archive, collection, {path}))
            collection.add_test(code_of(test.get("identifier", "")), roles)
        except Refusal as refusal:
            collection.warnings.append(f"The test {path} was left out: {refusal.message}.")
    return collection.batch("QTI" if found else "QTI 1.2")


def usage_notice(path: str, data: bytes) -> str:
    try:
        count = len(read_usage_data(data))
    except Refusal as refusal:
        return f"{path} holds usage data that cannot be read: {refusal.message}."
    return f"{path} holds {count:,} statistics. They name no model or scale, so they are not imported with items."


def _fullest(paths: list[str]) -> list[str]:
    """A course export holds each quiz twice, and only the copy under non_cc_assessments says each question's type."""
    full = {path.rpartition("/")[2].removesuffix(".xml.qti") for path in paths if path.endswith(".xml.qti")}
    return [path for path in paths if path.endswith(".xml.qti") or path.rpartition("/")[0].split("/")[-1] not in full]


def _manifests(archive: Archive, collection: Collection) -> dict[str, _Metadata]:
    listed = {}
    for manifest in (path for path in archive.paths if path.lower().rpartition("/")[2] == "imsmanifest.xml"):
        try:
            for resource in stream_xml(archive.read(manifest), "resource"):
                if resource.get("type", "").startswith(("imsqti_item", "imsqti_apipitem")):
                    address = next((each.get("href", "") for each in resource.iter() if each.get("href")), "")
                    if path := archive.find(address, manifest):
                        listed[path] = _metadata(resource)
                    else:
                        reason = "the manifest lists it, but its file is not in the package"
                        collection.skipped.append({"item": address or resource.get("identifier", ""), "reason": reason})
        except Refusal as refusal:
            collection.warnings.append(f"The metadata in {manifest} was not all read: {refusal.message}.")
    return listed


def _metadata(resource: Element) -> _Metadata:
    if (lom := next(resource.iter("{*}lom"), None)) is None:
        return _Metadata()
    for element in lom.iter():
        element.tag = local_name(element).lower()
    attributes = {name: text for name, path in _LOM.items() if (text := _first_string(lom.find(path)))}
    keywords = [_first_string(keyword) for keyword in lom.iterfind("general/keyword")]
    category: list[str] = []
    for classification in lom.iterfind("classification"):
        for path in classification.iterfind("taxonpath"):
            taxa = [_first_string(taxon.find("entry")) for taxon in path.iter("taxon")]
            if not category and text_of(classification.find("purpose/value")).lower() == "discipline":
                category = taxa
            elif any(taxa):
                attributes[_first_string(path.find("source")).lower() or "classification"] = "/".join(taxa)
    return _Metadata(attributes, keywords, category)


def _first_string(element: Element | None) -> str:
    return text_of(element if element is None or not len(element) else element[0])


def _references(
    part: Element, path: str, archive: Archive, collection: Collection, seen: set[str]
) -> Iterator[tuple[str, str]]:
    """The file and role of each item of a test, in order."""
    if len(seen) > 200:
        raise Refusal("it has over the limit of 200 files of sections")
    if next(part.iter("selection", "branchrule", "precondition", "adaptiveselection"), None) is not None:
        collection.warnings.append(f"The test {path} chooses among its items, but its form holds them all.")
    for reference in part.iter("assessmentitemref", "assessmentsectionref"):
        address = reference.get("href", "")
        target = archive.find(address, path) or address
        if reference.tag == "assessmentitemref":
            categories = reference.get("category", "").split()
            yield target, next((role.value for role in ItemRole if role.value in categories), ItemRole.SCORED.value)
            if target == address and not archive.find(address, path):
                collection.warnings.append(f"The test {path} names {address}, which is not in the package.")
            if any(weight.get("value") not in ("0", "1", "1.0") for weight in reference.iter("weight")):
                collection.warnings.append(f"The test {path} weights its items, and a form does not.")
        elif target not in seen and archive.find(address, path):
            seen.add(target)
            yield from _references(parse_qti(archive.read(target)), target, archive, collection, seen)
