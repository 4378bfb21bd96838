"""Which linking designs the stored data allow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db.models import Count, QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from analysis.irt.linking.methods import MIN_CANDIDATES
from itembank.actors import Actor, Permission
from itembank.models import Administration, ParameterStatus, Revision, Sitting
from itembank.reports.description import Report, Section, Table, Text
from itembank.selection import Selection

# An adaptive test has a list of items for each sitting, and this many show which items are in use.
_MOST_BOOKLETS = 2000
_MOST_LISTED = 10

Lineage = tuple[int, int]


@dataclass(frozen=True)
class Option:
    """A way to the bank's scale. `count` is of the anchors or candidates that it rests on."""

    design: str
    through: list[str]
    count: int
    how: str


def possible_designs(actor: Actor, administration: Administration) -> list[Option]:
    """The strongest first. Equivalent groups come last, since no data can show that two groups are equally able."""
    actor.require(Permission.VIEW, administration.bank)
    return list(_options(administration))


def unconnected_message(administrations: Sequence[Administration]) -> str:
    first = administrations[0]
    return (
        f"No item in {', '.join(map(str, administrations))} has approved parameters from other data, so nothing ties "
        f"it to the bank's scale. `itembank link_designs {first.bank} {first}` lists any other designs."
    )


def designs_report(administration: Administration, options: list[Option]) -> Report:
    title = f"Linking designs for {administration}"
    if administration.bank.scale_run_id is None:
        return Report(title, Text("The bank has no scale yet. Its first approved parameters will define one."), [])
    if options and options[0].design != "equivalent-groups":
        summary = Text(f"{administration} can be linked to the bank's scale by {options[0].design}.", "good")
    else:
        unless = " It can be linked only if its candidates are known to be equivalent to another group." * bool(options)
        summary = Text(f"No common items or candidates connect {administration} to the bank's scale.{unless}", "bad")
    rows = [(each.design, ", ".join(each.through), each.count, each.how) for each in options]
    table = Table("Designs", ["Design", "Through", "Anchors or candidates", "How"], rows)
    return Report(title, summary, [Section("What the data allow", [table])] if options else [])


def _options(administration: Administration) -> Iterator[Option]:
    bank = administration.bank
    current = Revision.objects.filter(item__bank=bank, parameter_versions__status=ParameterStatus.CURRENT)
    scored, pretest = _items(administration)
    on_scale = set(current.values_list("item", "generation"))
    for design, anchors in (("internal anchors", scored & on_scale), ("external anchors", pretest & on_scale)):
        if anchors:
            yield Option(design, [], len(anchors), f"itembank calibrate {bank} {administration} --model MODEL")
    others = {each: set().union(*_items(each)) for each in bank.administrations.exclude(pk=administration.pk)}
    if not (scored | pretest) & on_scale:
        yield from _chain(administration, scored | pretest, others, on_scale)

    linked = [each for each, items in others.items() if items & on_scale]
    ours = _sittings(administration).values("candidate")
    size = ours.distinct().count()
    shared = Selection().narrow(Sitting.objects.filter(administration__in=linked, candidate__in=ours))
    counts = shared.values("administration__code").annotate(count=Count("candidate", distinct=True)).order_by("-count")
    for code, count in counts.filter(count__gte=MIN_CANDIDATES).values_list("administration__code", "count"):
        yield _group_option("single-group" if count == size else "common-persons", code, count)
    if size >= MIN_CANDIDATES:
        for each in sorted(linked, key=lambda each: abs(each.held_on - administration.held_on))[:_MOST_LISTED]:
            if (count := _sittings(each).count()) >= MIN_CANDIDATES:
                yield _group_option("equivalent-groups", each.code, min(size, count))


def _group_option(design: str, through: str, count: int) -> Option:
    return Option(design, [through], count, f"itembank link RUN --design {design} --through {through}")


def _chain(
    start: Administration, items: set[Lineage], others: dict[Administration, set[Lineage]], on_scale: set[Lineage]
) -> Iterator[Option]:
    """The shortest chain of administrations that share items, with the anchors of its weakest link."""
    waiting, reached = dict(others), [([start.code], items, len(items))]
    for codes, held, weakest in reached:
        if held & on_scale:
            how = f"Calibrate each, then itembank link_forms {start.bank} RUN RUN..."
            yield Option("a chain of forms", codes[1:], min(weakest, len(held & on_scale)), how)
            return
        for each in [each for each, theirs in waiting.items() if theirs & held]:
            theirs = waiting.pop(each)
            reached.append(([*codes, each.code], theirs, min(weakest, len(theirs & held))))


def _sittings(administration: Administration) -> QuerySet[Sitting]:
    return Selection().narrow(administration.sittings.all())


def _items(administration: Administration) -> tuple[set[Lineage], set[Lineage]]:
    """The items that count toward scores, and those that never do."""
    texts = [Cast(field, TextField()) for field in ("revisions", "pretest_positions")]
    scored: set[int] = set()
    given: set[int] = set()
    for revisions_text, pretest_text in _sittings(administration).values_list(*texts).distinct()[:_MOST_BOOKLETS]:
        revisions = from_json(revisions_text)
        given.update(revisions)
        scored.update(set(revisions) - {revisions[position] for position in from_json(pretest_text)})
    rows = Revision.objects.filter(pk__in=given).values_list("pk", "item", "generation")
    lineages = {pk: (item, generation) for pk, item, generation in rows}
    counted = {lineages[pk] for pk in scored}
    return counted, set(lineages.values()) - counted
