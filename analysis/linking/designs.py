"""Which linking designs the stored data allow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db.models import Count, QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from analysis.irt.linking.methods import MIN_CANDIDATES
from analysis.linking.kinds import JOINT_LINK
from itembank.actors import Actor, Permission
from itembank.models import Administration, ParameterStatus, Revision, Run, Sitting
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


@dataclass(frozen=True)
class _Items:
    """An administration's items, those of them that count toward scores, and those with approved parameters."""

    given: set[Lineage]
    scored: set[Lineage]
    on_scale: set[Lineage]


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
    own = _items(administration)
    for design, anchors in (
        ("internal anchors", own.on_scale & own.scored),
        ("external anchors", own.on_scale - own.scored),
    ):
        if anchors:
            yield Option(design, [], len(anchors), f"itembank calibrate {bank} {administration} --model MODEL")
    rest = bank.administrations.exclude(pk=administration.pk)
    approved = Run.objects.filter(bank=bank, kind__in=["calibration", JOINT_LINK]).exclude(approved_at=None)
    others = {each: _items(each) for each in rest.exclude(runs__in=approved)}
    if not own.on_scale:
        yield from _chain(administration, own, others)

    linked = [each for each in rest if each not in others or others[each].on_scale]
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


def _chain(start: Administration, own: _Items, others: dict[Administration, _Items]) -> Iterator[Option]:
    """The shortest chain of administrations that share items, with the anchors of its weakest link."""
    waiting = dict(others)
    reached: list[tuple[list[str], _Items, int]] = [([], own, len(own.given))]
    for codes, held, weakest in reached:
        if held.on_scale:
            how = f"Calibrate each, then itembank link_forms {start.bank} RUN RUN..."
            yield Option("a chain of forms", codes, min(weakest, len(held.on_scale)), how)
            return
        for each in [each for each, theirs in waiting.items() if theirs.given & held.given]:
            theirs = waiting.pop(each)
            reached.append(([*codes, each.code], theirs, min(weakest, len(theirs.given & held.given))))


def _sittings(administration: Administration) -> QuerySet[Sitting]:
    return Selection().narrow(administration.sittings.all())


def _items(administration: Administration) -> _Items:
    texts = [Cast(field, TextField()) for field in ("revisions", "pretest_positions")]
    scored: set[int] = set()
    given: set[int] = set()
    for revisions_text, pretest_text in _sittings(administration).values_list(*texts).distinct()[:_MOST_BOOKLETS]:
        revisions = from_json(revisions_text)
        given.update(revisions)
        scored.update(set(revisions) - {revisions[position] for position in from_json(pretest_text)})
    rows = Revision.objects.filter(pk__in=given)
    lineages = {pk: (item, generation) for pk, item, generation in rows.values_list("pk", "item", "generation")}
    on_scale = rows.filter(parameter_versions__status=ParameterStatus.CURRENT).values_list("item", "generation")
    return _Items(set(lineages.values()), {lineages[pk] for pk in scored}, set(on_scale))
