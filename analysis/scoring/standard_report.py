"""The report of a standard setting."""

from typing import Any

from itembank.models import Run
from itembank.reports.description import Block, Chart, Column, Facts, Guide, Report, Section, Series, Table, Text


def standard_report(run: Run) -> Report:
    result = run.result
    sections = [Section("The standard", _standard(run))]
    if result["impact"]:
        sections.append(Section(f"What would follow in {run.settings['administration']}", _impact(result)))
    if result["panel"]:
        sections.append(Section("The panel", _panel(run)))
    return Report(f"Passing standard for {run.subject}", _summary(result), sections)


def _summary(result: dict[str, Any]) -> Text:
    panel, impact = result["panel"], result["impact"]
    sentences = [f"The cut is a theta of {result['cut']:.3f}, reported as {result['passing_score']:g}."]
    if panel and panel["se"] is not None:
        judges = len(result["judges"])
        sentences.append(
            f"The {judges} judges put it at {panel['cut']:.3f}, with a standard error of {panel['se']:.3f}."
        )
    elif panel:
        sentences.append(f"One judge put it at {panel['cut']:.3f}, so its error is unknown.")
    if impact:
        sentences.append(f"{impact['pass_rate']:.1%} of {impact['sittings']:,} sittings would pass.")
    return Text(" ".join(sentences))


def _standard(run: Run) -> list[Block]:
    result, scale, levels = run.result, run.result["reporting"]["scale"], run.result["reporting"]["levels"]
    facts = [
        ("Cut", result["cut"]),
        ("In force from", run.settings["effective_from"]),
        ("Applies to", run.settings["exam"] or "The bank's fixed forms"),
        ("Cut that it replaces", "None" if result["previous_cut"] is None else result["previous_cut"]),
        ("Reported score", f"{scale['intercept']:g} + {scale['slope']:g} theta, to the nearest {scale['step']:g}"),
        *((end.capitalize(), f"{scale[end]:g}") for end in ("floor", "ceiling") if scale[end] is not None),
    ]
    rows = [[level["name"], level["cut"]] for level in levels]
    return [Facts(facts), *([Table("Performance levels", ["Level", "Lowest theta"], rows)] if rows else [])]


def _impact(result: dict[str, Any]) -> list[Block]:
    impact = result["impact"]
    curve = Series("Pass rate", impact["curve"]["cut"], impact["curve"]["pass_rate"])
    return [
        Table("Pass rates", ["Cut", "Theta", "Share at or above"], impact["options"]),
        Chart("Pass rate by cut", "Cut", "Pass rate", [curve], [Guide("x", result["cut"], "Proposed")]),
    ]


def _panel(run: Run) -> list[Block]:
    result, panel, pages = run.result, run.result["panel"], run.settings["bookmarks"]
    method = f"Bookmark, at a probability of {run.settings['response_probability']:.2f}" if pages else "Angoff"
    rows = zip(result["judges"], panel["judge_cuts"], panel["judge_raw_cuts"], strict=True)
    blocks: list[Block] = [
        Facts([("Method", method), ("Cut", panel["cut"]), ("Error", panel["se"]), ("Raw score", panel["raw_cut"])]),
        Table(
            "Judges",
            ["Judge", "Theta", Column("Raw score", 1), *(["Page"] if pages else [])],
            [[judge, theta, raw, *([pages[judge]] if pages else [])] for judge, theta, raw in rows],
            "Raw scores are those expected on all the items that were judged.",
        ),
    ]
    if result["item_ratings"]:
        codes, ratings, expected = zip(*result["item_ratings"], strict=True)
        ends = [min(expected), max(expected)]
        series = [Series("Items", expected, ratings, "points", codes), Series("Agreement", ends, ends, "dashed")]
        note = "Items far from the line are ones whose difficulty the panel misjudged."
        blocks.append(Chart("Ratings against the model", "Expected at the cut", "Mean rating", series, note=note))
    return blocks
