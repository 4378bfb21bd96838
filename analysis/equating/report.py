"""The report of an equating: its table, and the checks that mark the differences that matter."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from itembank.errors import name_some
from itembank.models import Run
from itembank.reports.description import Block, Chart, Column, Facts, Guide, Report, Section, Series, Table, Text, Tone

HEADINGS = {
    "raw": Column("Raw score"),
    "equated": Column("Equated score", 2),
    "equating_se": Column("Equating error", 2),
    "theta": Column("Theta"),
    "se": Column("Error"),
    "reported": Column("Reported score", 0),
    "reported_se": Column("Reported error", 1),
    "level": Column("Level"),
    "passed": Column("Passes"),
}


def equating_report(run: Run) -> Report:
    result, checks = run.result, findings(run.result)
    sections = [Section("What was used", [_basis(run)])]
    if checks:
        sections.append(Section("Checks", [_checks(result, checks), *_charts(result)]))
    sections.append(Section("Conversion table", [conversion_table("Raw scores to results", result["rows"])]))
    return Report(f"Conversion table for {run.subject}", _summary(run, checks), sections)


def conversion_table(title: str, rows: Sequence[Mapping[str, Any]]) -> Table:
    """Only the columns that are filled, with the raw cut marked."""
    names = [name for name in HEADINGS if any(row[name] is not None for row in rows)]
    places = max(len(f"{row['reported'] or 0:f}".rstrip("0").partition(".")[2]) for row in rows)
    headings = HEADINGS | {"reported": Column("Reported score", places)}
    cut = next((row["raw"] for row in rows if row["passed"]), None)
    tones: list[Tone] = ["good" if row["raw"] == cut else "neutral" for row in rows]
    note = "" if cut is None else f"The raw cut is {cut}: the lowest score whose theta reaches the standard."
    return Table(
        title, [headings[name] for name in names], [[row[name] for name in names] for row in rows], note, tones
    )


def findings(result: Mapping[str, Any]) -> list[dict[str, Any]]:
    """For each check, its largest difference among the central 99% of candidates, and whether that matters."""
    if not result["base"]:
        return []
    low, high = result["central"]
    by_score = {
        "symmetry": result["symmetry"],
        **{f"invariance: {group}": values for group, values in result.get("invariance", {}).items()},
        **{f"method: {method}": values for method, values in result["other_methods"].items()},
    }
    cut = result["raw_cut"]
    curves = {name: (values[low : high + 1], None if cut is None else values[cut]) for name, values in by_score.items()}
    for order, key in (("first", "mean"), ("second", "sd")) if "equity" in result else ():
        theta, values = result["equity"]["theta"], result["equity"][key]
        curves[f"{order}-order equity"] = (
            values,
            None if cut is None else np.interp(result["rows"][cut]["theta"], theta, values),
        )
    found = []
    for name, (central, at_cut) in sorted(curves.items(), key=lambda curve: curve[0].startswith("method")):
        largest = max((abs(value) for value in central if value is not None), default=None)
        found.append({"check": name, "largest": largest, "at_cut": at_cut, "matters": (largest or 0) > result["limit"]})
    return found


def _summary(run: Run, checks: list[dict[str, Any]]) -> Text:
    result, form = run.result, run.settings["form"]
    top = len(result["rows"]) - 1
    sentences = [f"{form} has a {result['method']} table for raw scores from 0 to {top}."]
    if result["base"]:
        sentences = [f"{form} is equated to {result['base']} by the {result['method']} method."]
    if result["raw_cut"] is not None:
        sentences.append(f"The raw cut is {result['raw_cut']} of {top}.")
    if "pass_rate" in result:
        sentences.append(f"{result['pass_rate']:.1%} of its sittings would pass.")
    conditions = [check for check in checks if not check["check"].startswith("method")]
    if failed := dict.fromkeys(check["check"].split(":")[0] for check in conditions if check["matters"]):
        sentences.append(f"Differences that matter: {', '.join(failed)}.")
    elif conditions:
        checked = dict.fromkeys(check["check"].split(":")[0].split()[-1] for check in conditions)
        sentences.append(f"No difference matters in {', '.join(checked)}.")
    return Text(" ".join(sentences), "caution" if failed else "good" if conditions else "neutral")


def _basis(run: Run) -> Facts:
    result, settings, standard = run.result, run.settings, run.result["standard"]
    facts = [
        ("Method", result["method"]),
        ("Scored items", len(result["items"])),
        ("Passing standard", f"{standard['name']}, reported as {standard['score']:g}" if standard else "None"),
    ]
    if result["recalibrated"]:
        facts.append(("Recalibrated since the form was frozen", name_some(result["recalibrated"])))
    if result["population"]:
        facts.append(("Population", "Normal, mean {:.2f} and SD {:.2f}".format(*result["population"])))
    if "design" in result:
        facts += [
            ("Design", result["design"] + (f" of {len(result['anchors'])} items" if result["anchors"] else "")),
            ("Candidates", "{:,} new and {:,} base".format(*result["candidates"])),
            ("Presmoothing", f"Log-linear, degree {settings['degree']}" if settings["degree"] else "None"),
            ("Bootstrap replications", settings["replications"]),
        ]
    return Facts(facts)


def _checks(result: Mapping[str, Any], checks: list[dict[str, Any]]) -> Table:
    low, high = result["central"]
    return Table(
        f"Differences, in {result['unit']}",
        ["Check", Column("Largest", 2), Column("At the raw cut", 2), "Matters"],
        [[c["check"][0].upper() + c["check"][1:], c["largest"], c["at_cut"], c["matters"]] for c in checks],
        f"A difference matters when it is over {result['limit']:g} among the central 99% of candidates (raw scores "
        f"{low} to {high}). The rows for other methods show what choosing them would change.",
        ["caution" if check["matters"] else "neutral" for check in checks],
    )


def _charts(result: Mapping[str, Any]) -> Iterator[Block]:
    rows = result["rows"]
    raw, equated = np.arange(len(rows)), np.array([row["equated"] for row in rows])
    cut = [] if result["raw_cut"] is None else [Guide("x", result["raw_cut"], "Raw cut")]
    errors = [row["equating_se"] or 0 for row in rows] if "design" in result else None
    shift = Series(result["method"], raw, equated - raw, errors=errors)
    yield Chart("The equating", "Raw score", "Equated less raw score", [shift], [Guide("y", 0), *cut])

    limits = [Guide("y", sign * result["limit"]) for sign in (-1, 1)]
    unit, central = result["unit"].capitalize(), slice(result["central"][0], result["central"][1] + 1)
    for title, curves, note in (
        ("Other methods", result["other_methods"], "Each method's equated score less this one's."),
        (
            "Invariance across groups",
            result.get("invariance"),
            "Each group's own equating less that of all. Small groups differ by chance.",
        ),
    ):
        if curves:
            series = [Series(name, raw[central], values[central]) for name, values in curves.items()]
            yield Chart(title, "Raw score", unit, series, [*limits, *cut], note)
    if equity := result.get("equity"):
        series = [Series("Mean", equity["theta"], equity["mean"]), Series("SD", equity["theta"], equity["sd"])]
        yield Chart("Equity", "Theta", unit, series, limits, "The equated score's mean and SD, less the base score's.")
