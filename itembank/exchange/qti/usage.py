"""Usage data: QTI's place for item statistics."""

from collections.abc import Iterable, Mapping

from lxml import etree

from itembank.exchange.markup import stream_xml, xml_bytes
from itembank.exchange.qti.spelling import code_of, identifier_of
from itembank.exchange.questions.keys import number
from itembank.exchange.records import Statistic


def read_usage_data(data: bytes) -> list[Statistic]:
    statistics = []
    for element in stream_xml(data, "ordinaryStatistic", "categorizedStatistic"):
        steps = {each.get("mapKey", ""): float(number(each.get("mappedValue"))) for each in element.iter("{*}mapEntry")}
        cases, error = (element.get(name) for name in ("caseCount", "stdError"))
        statistics += [
            Statistic(
                code_of(target.get("identifier", "")),
                element.get("name", "").replace("-Param", "-Parm"),
                steps or float(number(element.findtext("{*}value"))),
                element.get("context", ""),
                int(number(cases)) if cases else None,
                float(number(error)) if error else None,
                target.get("partIdentifier", ""),
            )
            for target in element.iterfind("{*}targetObject")
        ]
    return statistics


def usage_bytes(statistics: Iterable[Statistic], namespace: str) -> bytes:
    root = etree.Element("usageData", xmlns=namespace)
    for statistic in statistics:
        value = statistic.value
        details = {"caseCount": statistic.cases, "stdError": statistic.error}
        element = etree.SubElement(
            root,
            "categorizedStatistic" if isinstance(value, Mapping) else "ordinaryStatistic",
            {"name": statistic.name, "context": statistic.context}
            | {name: str(detail) for name, detail in details.items() if detail is not None},
        )
        etree.SubElement(element, "targetObject", identifier=identifier_of(statistic.item))
        if isinstance(value, Mapping):
            mapping = etree.SubElement(element, "mapping")
            for name, figure in value.items():
                etree.SubElement(mapping, "mapEntry", mapKey=name, mappedValue=str(figure))
        else:
            etree.SubElement(element, "value").text = str(value)
    return xml_bytes(root)
