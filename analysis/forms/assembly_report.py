"""The report on an assembly of forms."""

from typing import Any

import numpy as np

from analysis.assembly.goal import OBJECTIVES
from itembank.admin.pages import link_to
from itembank.errors import name_some
from itembank.links import item_links
from itembank.models import Run
from itembank.reports.description import Chart, Column, Facts, Guide, Report, Section, Series, Table, Text

THETA = np.linspace(-4, 4, 81)
_VALUES = {
    "information": "Information",
    "maximin": "Lowest information",
    "target-information": "Largest miss",
    "target-score": "Largest miss",
    "shortest": "Length",
}


def assembly_report(run: Run) -> Report:
    result = run.result
    forms, goal = result["forms"], result["goal"]
    stored = {form.code: link_to(form) for form in run.forms.all()}
    value = _VALUES[goal["objective"]]
    rows = [
        [
            stored.get(form["name"], form["name"]),
            *map(form["roles"].count, ("scored", "anchor", "pretest")),
            form["value"],
        ]
        for form in forms
    ]
    facts = [
        ("Objective", OBJECTIVES[goal["objective"]]),
        ("At theta", ", ".join(f"{theta:g}" for theta in goal["theta"])),
        ("Eligible items", result["eligible"]),
        ("Bound" if len(forms) == 1 else "Bound for the weakest form", result["bound"]),
        ("Optimality gap", f"{result['gap']:.2%}"),
    ]
    table = Table(
        "Draft forms", ["Form", "Scored", "Anchors", "Pretest", value], rows, "Open a form to edit or publish it."
    )
    sections = [
        Section("Forms", [table, Facts(facts), *_curves(result)]),
        Section("Blueprint", [_checks(result)]),
        Section("Items", [_items(run)]),
    ]
    return Report(f"Forms from {run.subject}", _finding(result), sections)


def _finding(result: dict[str, Any]) -> Text:
    names = [form["name"] for form in result["forms"]]
    made = f"The draft {names[0]} meets" if len(names) == 1 else f"The drafts {name_some(names)} meet"
    standing = (
        "No better choice of items exists." if result["optimal"] else f"The optimality gap is {result['gap']:.2%}."
    )
    if result["goal"]["objective"].startswith("target"):
        standing += f" The largest miss of the target is {max(form['value'] for form in result['forms']):.3f}."
    return Text(f"{made} every constraint of the blueprint. {standing}", "caution" if result["timed_out"] else "good")


def _curves(result: dict[str, Any]) -> list[Chart]:
    goal = result["goal"]
    aimed_at = {"target-score": "expected_score", "target-information": "information", "shortest": "information"}
    guides = [Guide("x", theta) for theta in goal["theta"]] if len(goal["theta"]) <= 3 else []
    charts = []
    for curve, title in (("information", "Test information"), ("expected_score", "Expected raw score")):
        series = [Series(form["name"], THETA, form[curve]) for form in result["forms"]]
        if aimed_at.get(goal["objective"]) == curve:
            series.append(Series("Target", goal["theta"], result["levels"], "points"))
        charts.append(Chart(title, "Theta", title, series, guides))
    return charts


def _checks(result: dict[str, Any]) -> Table:
    forms = result["forms"]
    conditions = {row["constraint"]: row["condition"] or row["attribute"] for row in result["blueprint"]}
    rows = [
        [same[0]["constraint"], conditions.get(same[0]["constraint"]), same[0]["needs"], *(c["has"] for c in same)]
        for same in zip(*(form["checks"] for form in forms), strict=True)
    ]
    return Table("Constraints", ["Constraint", "Covers", "Needs", *(form["name"] for form in forms)], rows)


def _items(run: Run) -> Table:
    forms, steps = run.result["forms"], {code: step for step, code in enumerate(run.result["steps"], 1)}
    links = item_links(run.bank, {code for form in forms for code in form["items"]})
    rows = [
        [form["name"], position, links[code], *facts, *([steps.get(code)] if steps else [])]
        for form in forms
        for position, (code, *facts) in enumerate(
            zip(form["items"], form["roles"], form["content"], form["difficulty"], strict=True), 1
        )
    ]
    columns: list[str | Column] = ["Form", "Position", "Item", "Role", "Content", Column("Difficulty", 2)]
    return Table("Items as assembled", columns + ["Filling step"] * bool(steps), rows)
