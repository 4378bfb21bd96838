"""What each blueprint asks of a bank's content, for the coverage on the home page."""

from collections.abc import Iterator
from itertools import compress

from analysis.assembly.attributes import Attribute
from analysis.assembly.blueprint import Blueprint, Constraint
from itembank.models import Bank
from itembank.review.health import Paths, Plans, Target


def blueprint_plans(bank: Bank, paths: Paths) -> Plans:
    """Counts and shares that turn on content alone. The search for shortfalls covers the rest."""
    attributes = {"content": Attribute([tuple(path) or None for path in paths.values()])}
    for depth in range(1, max(map(len, paths.values())) + 1):
        attributes[f"content_{depth}"] = Attribute([next(iter(path[depth - 1 :]), None) for path in paths.values()])
    for code, rows in bank.blueprints.order_by("-changed_at").values_list("code", "rows"):
        blueprint = Blueprint.from_records(rows)
        length = next((each.min or each.max for each in blueprint.lengths), None)
        targets = [
            target
            for each in blueprint.of_type("count", "share")
            if each.min and each.attributes_used and set(each.attributes_used) <= attributes.keys()
            for target in _targets(each, length, attributes, list(paths))
        ]
        yield f"blueprint {code}", targets


def _targets(
    constraint: Constraint, length: float | None, attributes: dict[str, Attribute], ids: list[int | None]
) -> Iterator[Target]:
    least = constraint.limits[0]
    share, count = (
        (least, length and least * length) if constraint.type == "share" else (length and least / length, least)
    )
    meeting = set(compress(ids, constraint.parsed.evaluate(attributes.__getitem__).true) if constraint.parsed else ids)
    if not constraint.attribute:
        yield Target(constraint.name, meeting, share, count)
        return
    labels = dict(zip(ids, attributes[constraint.attribute].labels, strict=True))
    for label in sorted({labels[pk] for pk in meeting} - {""}):
        yield Target(label, [pk for pk in meeting if labels[pk] == label], share, count)
