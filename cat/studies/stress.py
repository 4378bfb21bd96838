"""The stress study as a run."""

from dataclasses import asdict
from typing import Any

from cat import engine
from cat.comparability.verdict_report import TONES, Stored, checks_table, criteria_titles
from cat.studies import comparison
from cat.studies.basis import Basis, PoolRunner
from cat.studies.settings import StressSettings
from itembank.models import Run
from itembank.reports.description import Column, Report, Section, Table, Text
from itembank.runs.kinds import Job, Outcome


class StressRunner(PoolRunner[StressSettings]):
    settings_class = StressSettings

    def compute(self, job: Job[StressSettings]) -> Outcome:
        basis = Basis.of(job)
        return basis.outcome(asdict(engine.stress_pool(basis.packed(), job.settings.scenarios, **basis.options(job))))

    def report(self, run: Run) -> Report:
        sound, scenarios = run.result["sound"], run.result["scenarios"]
        conditions = [sound, *(each["condition"] for each in scenarios)]
        rows = [
            [
                each["condition"]["name"],
                each["verdict"].capitalize(),
                *(_change(each, sound, key) for key in ("pass_rate", "false_passes", "false_fails")),
                ", ".join(criteria_titles(each["checks"], each["verdict"])) if each["verdict"] != "comparable" else "",
            ]
            for each in scenarios
        ]
        changes = [Column(f"Change in {name}", 4) for name in ("pass rate", "false passes", "false fails")]
        note = "Each verdict compares the pool in that scenario with the pool as calibrated, as two pools are compared."
        tones = [TONES[each["verdict"]] for each in scenarios]
        sections = [
            Section("Scenarios", [Table("", ["Scenario", "Verdict", *changes, "Criteria"], rows, note, tones)]),
            Section("Overall results", comparison.conditions_table(conditions)),
            comparison.by_ability(conditions),
            Section("Criteria", [checks_table(each["condition"]["name"], each["checks"]) for each in scenarios]),
            comparison.method(run, ("Tests simulated", comparison.tests_simulated(conditions))),
        ]
        return Report(f"Stress study ({run.exam}, pool {run.result['pool']})", _text(sound, scenarios), sections)

    def summary(self, run: Run) -> dict[str, Any]:
        sound = run.result["sound"]
        scenarios = [
            comparison.condition_summary(each["condition"])
            | {"verdict": each["verdict"], "pass_rate_change": _change(each, sound, "pass_rate")}
            for each in run.result["scenarios"]
        ]
        return {"as_calibrated": comparison.condition_summary(sound), "scenarios": scenarios}


def _change(scenario: Stored, sound: Stored, key: str) -> float:
    return scenario["condition"]["marginal"][key] - sound["marginal"][key]


def _text(sound: Stored, scenarios: list[Stored]) -> Text:
    worst = max(scenarios, key=lambda each: abs(_change(each, sound, "pass_rate")))
    held = sum(each["verdict"] == "comparable" for each in scenarios)
    return Text(
        f"The pool stays comparable in {held} of {len(scenarios)} scenarios. The pass rate moves most, from "
        f"{sound['marginal']['pass_rate']:.1%} to {worst['condition']['marginal']['pass_rate']:.1%}, with "
        f"{worst['condition']['name'][0].lower()}{worst['condition']['name'][1:]}.",
        "good" if held == len(scenarios) else "caution",
    )
