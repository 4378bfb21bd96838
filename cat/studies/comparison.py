"""The table and charts in which a study sets its conditions side by side."""

from collections.abc import Sequence
from typing import Any

from cat.comparability.verdict_report import Stored
from cat.engine.rules import Rules
from cat.pools.description import describe_rules
from itembank.models import Run
from itembank.reports.description import Block, Chart, Column, Facts, Guide, Section, Series, Table, Text

_OVERALL = {
    "decision_accuracy": Column("Accuracy", 4),
    "decision_consistency": Column("Consistency", 4),
    "pass_rate": Column("Pass rate", 4),
    "false_passes": Column("False passes", 4),
    "false_fails": Column("False fails", 4),
    "reliability": Column("Reliability"),
    "length": Column("Mean length", 1),
    "highest_exposure": Column("Highest exposure"),
    "overlap": Column("Overlap"),
}
_BY_ABILITY = {
    "accuracy": "Decision accuracy",
    "pass_rate": "Pass rate",
    "length": "Mean length",
    "bias": "Bias",
    "empirical_se": "Empirical standard error",
    "top_exposure": "Highest exposure",
}
_MOST_CURVES = 16


def conditions_table(conditions: Sequence[Stored]) -> list[Block]:
    rows = [
        [each["name"], *(each["marginal"][key] for key in _OVERALL), each["items"], each["unused"]]
        for each in conditions
    ]
    margin = max(max(each["accuracy_margin"], each["pass_rate_margin"]) for each in conditions)
    note = f"With 95% confidence, simulation error moves no accuracy or pass rate by more than {margin:.4f}."
    columns: list[str | Column] = ["Condition", *_OVERALL.values(), "Items", "Never given"]
    faults = [f"{each['name']}: the pool {fault}." for each in conditions for fault in each["faults"]]
    table = Table("", columns, rows, note, ["bad" if each["faults"] else "neutral" for each in conditions])
    return [table, *([Text("\n".join(faults), "bad")] if faults else [])]


def by_ability(conditions: Sequence[Stored]) -> Section:
    shown = conditions[:_MOST_CURVES]
    guides = [Guide("x", cut, "Cut") for cut in {each["cut"] for each in shown}]
    note = f"The first {_MOST_CURVES} conditions." if len(conditions) > len(shown) else ""

    def chart(key: str, title: str) -> Chart:
        series = [Series(each["name"], each["conditional"]["theta"], each["conditional"][key]) for each in shown]
        return Chart(title, "Theta", title, series, guides if len(guides) == 1 else (), note)

    return Section("By true ability", [chart(key, title) for key, title in _BY_ABILITY.items()])


def method(run: Run, *facts: tuple[str, Any]) -> Section:
    rules = describe_rules(Rules.from_mapping(run.result["rules"]))
    return Section("How the study was run", [Facts([*facts, ("Seed", str(run.settings["seed"])), *rules])])


def tests_simulated(conditions: Sequence[Stored]) -> int:
    return sum(sum(each["conditional"]["replications"]) for each in conditions)


def condition_summary(condition: Stored) -> Stored:
    own = {key: condition[key] for key in ("name", "items", "unused", "faults", "accuracy_margin", "pass_rate_margin")}
    return own | {key: condition["marginal"][key] for key in _OVERALL}
