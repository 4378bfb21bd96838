"""An import of parameters as a stored run, which is approved as a calibration is."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from analysis.irt.item import Item
from analysis.irt.parameter_table import write_records
from analysis.loading.parameters import load_current, load_versions, new_version
from analysis.parameters.settings import ParameterImportSettings
from itembank.actions.parameters import make_current
from itembank.actors import Actor
from itembank.errors import Refusal, name_some
from itembank.models import ParameterVersion, Run
from itembank.reports.description import Chart, Facts, Report, Section, Series, Table, Text
from itembank.runs.kinds import Job, Outcome, Runner, Scope

# Beyond these, on the logistic metric, a value is more likely a failed estimate or another scale than a real item.
_STEEPEST_SLOPE = 8
_FARTHEST_LOCATION = 10
_HIGHEST_GUESSING = 0.6
_WORDS = ("rasch", "nominal")


class ParameterImportRunner(Runner[ParameterImportSettings]):
    settings_class = ParameterImportSettings

    def scope(self, job: Job[ParameterImportSettings]) -> Scope:
        if job.settings.batch is None:
            raise Refusal("Parameters are imported from a file.")
        return Scope(job.settings.file or "Imported parameters")

    def compute(self, job: Job[ParameterImportSettings]) -> Outcome:
        batch = job.settings.batch
        assert batch is not None
        current = load_current(job.bank).items
        replaced = [
            {"item": item.code, "before": current[item.code].difficulty, "after": item.difficulty}
            for item in batch.items
            if item.code in current
        ]

        def store(run: Run) -> None:
            pairs = zip(job.settings.revision_ids, batch.items, strict=True)
            ParameterVersion.objects.bulk_create(new_version(run, revision, item) for revision, item in pairs)

        return Outcome(
            result={"items": len(batch.items), "replaced": replaced, "defines_scale": job.bank.scale_run_id is None},
            input_hash=job.settings.input_hash,
            warnings=[*batch.warnings, *_implausible(batch.items, job.bank.thresholds.min_slope)],
            store=store,
        )

    def approve(self, actor: Actor, run: Run, choices: Mapping[str, Any]) -> Run:
        make_current(actor, run)
        return run

    def summary(self, run: Run) -> dict[str, Any]:
        return {"items": run.result["items"]}

    def report(self, run: Run) -> Report:
        items = list(load_versions(run.parameter_versions.filter(inherited_from=None).order_by("pk")).items)
        replaced = run.result["replaced"]
        scale = (
            "The bank had no scale, so approving them defines one"
            if run.result["defines_scale"]
            else "They are taken to be on the bank's scale"
        )
        replacing = f", and {len(replaced):,} of them replace values that the bank had" if replaced else ""
        summary = f"Parameters for {len(items):,} items were imported. {scale}{replacing}."
        models = [
            (f"{model.title() if model in _WORDS else model.upper()} items", number)
            for model, number in Counter(item.model for item in items).items()
        ]
        constant = run.settings["scaling_constant"]
        facts = Facts([*models, *([("Slopes were multiplied by", constant)] if constant else [])])
        records = write_records(items)
        columns = [column for column in records[0] if any(record[column] != "" for record in records)]
        rows = [[None if record[column] == "" else record[column] for column in columns] for record in records]
        table = Table("Parameters", columns, rows, note="On the logistic metric, D = 1.")
        return Report(
            "Parameter import",
            Text(summary, "caution" if run.warnings else "neutral"),
            [Section("Items", [facts, *_charts(items, replaced), table])],
        )


def _charts(items: Sequence[Item], replaced: Sequence[Mapping[str, Any]]) -> Iterator[Chart]:
    located = [item for item in items if not math.isnan(item.difficulty)]
    if len({item.values["a"] for item in located}) > 1:
        x, y = [item.difficulty for item in located], [item.values["a"] for item in located]
        series = Series("Items", x, y, "points", [item.code for item in located])
        yield Chart("Slope and difficulty", "Difficulty", "Slope", [series])
    if both := [each for each in replaced if None not in (each["before"], each["after"])]:
        codes, before, after = ([each[name] for each in both] for name in ("item", "before", "after"))
        ends = [min(before + after), max(before + after)]
        yield Chart(
            "Difficulty before and after",
            "In the bank",
            "Imported",
            [Series("Items", before, after, "points", codes), Series("No change", ends, ends, "dashed")],
            note="Values on the bank's scale lie along the dashed line.",
        )


def _implausible(items: Sequence[Item], min_slope: float) -> Iterator[str]:
    slopes = {item.code: item.values["a"] for item in items if "a" in item.values}
    farthest = {item.code: max(item.locations, key=abs) for item in items if item.locations}
    guessing = {item.code: item.values.get("c", 0.0) for item in items}
    doubts = {
        f"slopes above {_STEEPEST_SLOPE}": {code: a for code, a in slopes.items() if a > _STEEPEST_SLOPE},
        f"slopes under {min_slope:g}": {code: a for code, a in slopes.items() if a < min_slope},
        f"difficulties beyond {_FARTHEST_LOCATION} logits": {
            code: b for code, b in farthest.items() if abs(b) > _FARTHEST_LOCATION
        },
        f"guessing above {_HIGHEST_GUESSING}": {code: c for code, c in guessing.items() if c > _HIGHEST_GUESSING},
    }
    for doubt, values in doubts.items():
        if values:
            named = [f"{code} ({value:.3g})" for code, value in values.items()]
            yield f"Check the implausible {doubt}: {name_some(named)}."
