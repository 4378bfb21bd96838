"""The run that finds what a bank lacks, and keeps it as writing needs."""

from collections import Counter
from dataclasses import asdict
from itertools import pairwise
from typing import Any

from analysis import assembly
from analysis.forms.blueprints import constraints_of
from analysis.forms.settings import ShortfallSettings
from analysis.forms.stock import load_stock
from itembank.actions.banks import lock
from itembank.models import Run, WritingNeed
from itembank.plain import content_hash
from itembank.reports.description import Block, Column, Facts, Heatmap, Report, Section, Table, Text
from itembank.runs.kinds import Job, Outcome, Runner, Scope


class ShortfallRunner(Runner[ShortfallSettings]):
    settings_class = ShortfallSettings

    def scope(self, job: Job[ShortfallSettings]) -> Scope:
        job.actor.find(job.bank.blueprints.all(), code=job.settings.blueprint)
        _goal(job)
        return Scope(job.settings.blueprint)

    def compute(self, job: Job[ShortfallSettings]) -> Outcome:
        settings = job.settings
        blueprint = job.actor.find(job.bank.blueprints.all(), code=settings.blueprint)
        stock = load_stock(job.bank)
        found = assembly.find_shortfalls(
            stock.catalogue(),
            constraints_of(blueprint),
            _goal(job),
            count=settings.count,
            survival=settings.survival,
            bands=settings.bands,
            time_limit=settings.time_limit,
        )

        def store(run: Run) -> None:
            lock(job.bank)
            superseded = blueprint.writing_needs.filter(is_current=True).update(is_current=False)
            WritingNeed.objects.bulk_create(WritingNeed(blueprint=blueprint, run=run, **asdict(n)) for n in found.needs)
            before, after = {"needs": superseded}, {"needs": len(found.needs)}
            job.actor.record(job.bank, "set writing needs", blueprint, before=before, after=after)

        result = asdict(found) | {"uncalibrated": len(stock.records) - len(stock.items)}
        return Outcome(result, content_hash(stock.input_hash, blueprint.rows), found.warnings, store)

    def summary(self, run: Run) -> dict[str, Any]:
        needs = run.result["needs"]
        return {"needs": needs} | {name: sum(need[name] for need in needs) for name in ("needed", "to_write")}

    def report(self, run: Run) -> Report:
        totals, settings, needs = self.summary(run), run.settings, run.result["needs"]
        forms = "a form" if settings["count"] == 1 else f"{settings['count']} forms"
        finding = Text(f"The bank already has the items for {forms} of {run.subject}.", "good")
        blocks: list[Block] = []
        if needs:
            lack = f"For {forms} of {run.subject}, the bank lacks {totals['needed']:,} calibrated items."
            write = f"Write {totals['to_write']:,}, since {settings['survival']:.0%} survive pretesting."
            finding, blocks = Text(f"{lack} {write}", "caution"), [_picture(needs, settings["bands"]), _table(needs)]
        assumptions = [
            ("Slope of a new item", run.result["slope"]),
            ("Its guessing", run.result["guessing"]),
            ("Share that survives", settings["survival"]),
            ("Uncalibrated, not counted", run.result["uncalibrated"]),
        ]
        return Report(f"Shortfalls for {run.subject}", finding, [Section("Needs", [*blocks, Facts(assumptions, 2)])])


def _goal(job: Job[ShortfallSettings]) -> assembly.Goal:
    settings = job.settings
    return settings.goal_for(job.bank, "shortest" if settings.targets or settings.errors else "information")


def _picture(needs: list[dict[str, Any]], edges: list[float]) -> Heatmap:
    cells: Counter[tuple[str, float]] = Counter()
    for need in needs:
        cells[need["content"], need["min_difficulty"]] += need["to_write"]
    contents = sorted({content for content, _ in cells})
    bands = [f"{low:g} to {high:g}" for low, high in pairwise(edges)]
    values = [[cells[content, low] for low in edges[:-1]] for content in contents]
    return Heatmap("Items to write, by content and difficulty", [c or "Any" for c in contents], bands, values, "Items")


def _table(needs: list[dict[str, Any]]) -> Table:
    columns: list[str | Column] = [
        "Content",
        Column("Difficulty from", 2),
        Column("To", 2),
        "Also",
        "Needed",
        "To write",
    ]
    rows = [
        [n["content"], n["min_difficulty"], n["max_difficulty"], "; ".join(n["conditions"]), n["needed"], n["to_write"]]
        for n in needs
    ]
    return Table("Writing needs", columns, rows)
