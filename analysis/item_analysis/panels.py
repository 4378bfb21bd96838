"""What an item analysis adds to the pages of administrations and items."""

from collections.abc import Iterator

from django.db.models import F
from django.http import HttpRequest
from django.urls import reverse

from analysis.item_analysis.actions import open_calibrations
from analysis.item_analysis.item_view import classical_facts, evidence_sections, flag_notices
from analysis.item_analysis.report import flagged_tables, headline
from analysis.item_analysis.settings import ANALYSIS_KIND, COMPARISON_KIND
from analysis.item_analysis.wording import key_in_force
from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button
from itembank.admin.pages import link_to, page_url, start_buttons
from itembank.errors import name_some
from itembank.models import Administration, Decision, Item, ItemStatistics, Run, RunStatus, ScoringRule
from itembank.reports.description import Block, Facts, Link, Section, Table, Text

ANALYSES_LISTED = 50


def administration_panel(request: HttpRequest, administration: Administration) -> Iterator[Section]:
    run = administration.runs.filter(kind=ANALYSIS_KIND, status=RunStatus.DONE).order_by("pk").last()
    blocks = list(_findings(run)) if run else [Text("The items have not been analysed yet.")]
    yield Section("Items that need a look", blocks)


def administration_buttons(request: HttpRequest, administration: Administration) -> Iterator[Button]:
    analyses = administration.runs.filter(kind=ANALYSIS_KIND, status=RunStatus.DONE).order_by("pk")
    last = analyses.values_list("settings", flat=True).last() or {}
    initial = {name: last[name] for name in ("group", "reference", "focal") if last.get(name)}
    for kind, label in ((ANALYSIS_KIND, "Analyse items"), (COMPARISON_KIND, "Compare models")):
        yield from start_buttons(
            request, administration.bank, kind, label, administration=administration.code, **initial
        )


def item_panel(request: HttpRequest, item: Item) -> Iterator[Section]:
    if not (statistics := _shown_statistics(request, item)):
        return
    record = statistics.details
    source = [("Administration", link_to(statistics.administration)), ("Analysis", link_to(Run(pk=statistics.run_id)))]
    blocks: list[Block] = [
        *_notices(statistics),
        *flag_notices(record),
        Facts([*source, *classical_facts(record).values]),
    ]
    yield Section("Statistics", blocks)
    yield from evidence_sections(record)
    if len((history := _history(item)).rows) > 1:
        yield Section("Analyses", [history])


def item_buttons(request: HttpRequest, item: Item) -> Iterator[Button]:
    if not Actor.of(request).can(Permission.APPROVE, item.bank):
        return
    statistics = _shown_statistics(request, item)
    if revision := statistics.revision if statistics else item.live:
        suggested = statistics and statistics.details["suggested_key"]
        query = {"keys": suggested} if suggested and suggested != key_in_force(revision) else {}
        yield Button("Correct the key", reverse("admin:correct_key", args=[revision.pk], query=query), bool(query))
    if statistics:
        yield Button("Approve, hold back or review", reverse("admin:decide_item", args=[statistics.pk]))
    if proposing := open_calibrations(item).last():
        yield Button(f"Approve the parameters of run {proposing.pk}", page_url(proposing))


def _findings(run: Run) -> Iterator[Block]:
    rules = ScoringRule.objects.filter(
        pk__gt=run.result["last_scoring_rule"],
        revision__item__revisions__statistics__run=run,
        revision__item__revisions__generation=F("revision__generation"),
    )
    if corrected := sorted(set(rules.values_list("revision__item__code", flat=True))):
        yield Text(f"The key of {name_some(corrected)} was corrected after this analysis. Analyse again.", "caution")
    yield headline(run)
    yield from (Text(warning, "caution") for warning in run.warnings)
    yield from flagged_tables(run)
    yield Facts([("Full report", link_to(run)), ("Analysed", run.finished_at)])


def _shown_statistics(request: HttpRequest, item: Item) -> ItemStatistics | None:
    """The newest, or the one that the address asks for."""
    rows = ItemStatistics.objects.filter(revision__item=item, run__kind=ANALYSIS_KIND).order_by("run")
    rows, asked = rows.select_related("revision__item__bank", "administration"), request.GET.get("analysis", "")
    return (rows.filter(run=int(asked)).last() if asked.isdecimal() and len(asked) < 19 else None) or rows.last()


def _notices(statistics: ItemStatistics) -> Iterator[Text]:
    key, revision = key_in_force(statistics.revision), statistics.revision
    if key != statistics.details["key"]:
        yield Text(f"The key has been corrected since this analysis, to: {key}. Analyse the items again.", "caution")
    if revision.item.latest and revision.item.latest.generation != revision.generation:
        yield Text(f"These statistics are of revision {revision.number}, and the item has changed since.", "caution")
    if statistics.decision:
        yield Text(f"{Decision(statistics.decision).label}: {statistics.decision_reason}", "good")


def _history(item: Item) -> Table:
    rows = ItemStatistics.objects.filter(revision__item=item, run__kind=ANALYSIS_KIND).order_by("-run")
    fields = ("administration__code", "revision__number", "responses", "p", "corrected_point_biserial")
    cells = [
        [
            Link(f"Run {run}", f"?analysis={run}#statistics"),
            *facts,
            " ".join(flags),
            decision and Decision(decision).label,
        ]
        for run, flags, decision, *facts in rows.values_list("run", "flags", "decision", *fields)[:ANALYSES_LISTED]
    ]
    columns = [
        "Analysis",
        "Administration",
        "Revision",
        "Responses",
        "p",
        "Corrected point-biserial",
        "Flags",
        "Decision",
    ]
    return Table("", columns, cells)
