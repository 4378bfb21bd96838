"""The design study as a run."""

from dataclasses import asdict
from typing import Any

from cat import engine
from cat.comparability.verdict_report import Stored
from cat.engine.design import check_design
from cat.engine.variations import combinations
from cat.studies import comparison
from cat.studies.basis import Basis, PoolRunner
from cat.studies.questions import ready_study
from cat.studies.settings import QUESTIONS, SEARCHES, DesignSettings
from itembank.models import Run
from itembank.reports.description import Chart, Report, Section, Series, Text
from itembank.runs.kinds import Job, Outcome

_TRADES = {"length": "Mean length", "highest_exposure": "Highest exposure"}


class DesignRunner(PoolRunner[DesignSettings]):
    settings_class = DesignSettings

    def check(self, job: Job[DesignSettings], basis: Basis) -> str:
        pool = basis.uncontrolled()
        check_design(pool, combinations(vary := _vary(job.settings, pool)))
        return f"by {', '.join(vary)}" if vary else str(job.settings.question).replace("-", " ")

    def compute(self, job: Job[DesignSettings]) -> Outcome:
        basis, settings = Basis.of(job), job.settings
        pool = basis.packed() if basis.standing.exposure_id else basis.uncontrolled()
        if setting := SEARCHES.get(settings.question):
            limits = settings.model_dump(include={"accuracy", "max_exposure"})
            found = asdict(engine.smallest(pool, setting, **limits, **basis.options(job)))
            return basis.outcome({"conditions": found.pop("tried"), "smallest": found})
        conditions = engine.study_design(pool, _vary(settings, pool), **basis.options(job))
        return basis.outcome({"conditions": conditions, "smallest": None})

    def report(self, run: Run) -> Report:
        conditions, smallest = run.result["conditions"], run.result["smallest"]
        names, accuracy = [each["name"] for each in conditions], _overall(conditions, "decision_accuracy")
        trades = [
            Chart(f"Accuracy against {title.lower()}", title, "Decision accuracy", [series])
            for key, title in _TRADES.items()
            for series in [Series("Conditions", _overall(conditions, key), accuracy, "points", labels=names)]
        ]
        facts = ("Tests simulated", comparison.tests_simulated(conditions)), ("Random numbers", "Common to all")
        sections = [
            Section("Conditions", [*comparison.conditions_table(conditions), *trades]),
            comparison.by_ability(conditions),
            comparison.method(run, *facts),
        ]
        title = QUESTIONS.get(run.settings["question"], "Design study")
        summary = _smallest_text(smallest, conditions) if smallest else _grid_text(conditions)
        return Report(f"{title} ({run.exam}, pool {run.result['pool']})", summary, sections)

    def summary(self, run: Run) -> dict[str, Any]:
        conditions = run.result["conditions"]
        return {
            "tests": comparison.tests_simulated(conditions),
            "conditions": [comparison.condition_summary(each) for each in conditions],
            "smallest": run.result["smallest"],
        }


def _vary(settings: DesignSettings, pool: engine.Pool) -> dict[str, Any]:
    return ready_study(settings.question, pool.rules, int(pool.in_use.sum())) | settings.vary


def _overall(conditions: list[Stored], key: str) -> list[float]:
    return [each["marginal"][key] for each in conditions]


def _figures(condition: Stored) -> str:
    found = condition["marginal"]
    return (
        f"accuracy {found['decision_accuracy']:.3f}, {found['length']:.1f} items on average, "
        f"highest exposure {found['highest_exposure']:.2f}"
    )


def _grid_text(conditions: list[Stored]) -> Text:
    today, *others = conditions
    sound = [each for each in others if not each["faults"]]
    lines = [f"As it is: {_figures(today)}."]
    if sound:
        best = max(sound, key=lambda each: each["marginal"]["decision_accuracy"])
        shortest = min(sound, key=lambda each: each["marginal"]["length"])
        lines.append(f"The most accurate of the others is {best['name']}: {_figures(best)}.")
        if shortest["marginal"]["length"] < best["marginal"]["length"] - 0.5:
            lines.append(f"The shortest is {shortest['name']}: {_figures(shortest)}.")
    if unsound := sum(bool(each["faults"]) for each in conditions):
        lines.append(f"In {unsound} of the {len(conditions)} conditions the pool cannot give every test as it should.")
    return Text("\n".join(lines), "caution" if unsound else "neutral")


def _smallest_text(smallest: Stored, conditions: list[Stored]) -> Text:
    target = f"an accuracy of {smallest['accuracy']:.3f}"
    if smallest["max_exposure"]:
        target += f" with no exposure above {smallest['max_exposure']:g}"
    today, value = f"As it is: {_figures(conditions[0])}.", smallest["value"]
    if value is None:
        return Text(f"Even the exam as it is cannot be shown to keep {target} and its blueprint. {today}", "caution")
    found = next((each for each in conditions if each["name"] == f"{smallest['setting']} = {value}"), conditions[0])
    size = f"A pool of {value:,} items" if smallest["setting"] == "pool_size" else f"A longest test of {value:,} items"
    return Text(f"{size} is the least that keeps {target}: {_figures(found)}.\n{today}", "good")
