"""The report on an assembly of pools."""

from typing import Any

import numpy as np

from analysis.assembly.pools import CLOSE
from itembank.admin.pages import link_to
from itembank.errors import name_some
from itembank.models import Run
from itembank.reports.description import Chart, Column, Report, Section, Series, Table, Text

_MOST_CHARTS = 12


def pools_report(run: Run) -> Report:
    result = run.result
    names = result["names"] + ([result["original"]] if result["original"] else [])
    areas = [area or "No content code" for area in result["areas"]]
    information = np.array(result["information"])
    links = {pool.code: link_to(pool) for pool in run.pools.all()}
    counts = np.array(result["counts"])
    sizes = [[links.get(name, name), int(row.sum())] for name, row in zip(names, counts, strict=True)]
    largest = counts[0].argsort(kind="stable")[::-1][:_MOST_CHARTS]

    def chart(title: str, curves: Any) -> Chart:
        series = [Series(name, result["theta"], curve) for name, curve in zip(names, curves, strict=True)]
        return Chart(title, "Theta", "Information", series)

    sections = [
        Section("Pools", [Table("", ["Pool", "Scored items"], sizes), chart("Whole pool", information.sum(axis=1))]),
        Section(
            "Content areas",
            [_areas(result, names, areas), *(chart(areas[n], information[:, n]) for n in sorted(largest))],
        ),
    ]
    return Report(f"Pools for {run.subject}", _finding(run), sections)


def _finding(run: Run) -> Text:
    result = run.result
    made, gap = name_some(result["names"]), max(result["gaps"])
    if not result["original"] and len(result["names"]) == 1:
        return Text(
            f"Froze {made}, with {len(result['pools'][0]):,} items. It needs a study before it goes live.", "good"
        )
    size = len(result["pools"][0])
    froze = f"Froze {made}, with {size:,} items each."
    if result["original"]:
        froze = f"Froze {made}, with {size:,} items, {result['kept']:,} of them from {result['original']}."
    agree = f"In each content area the pools' information differs by at most {gap:.2%} from -2 to 2."
    return Text(f"{froze} {agree} A comparability study comes next.", "good" if gap <= CLOSE else "caution")


def _areas(result: dict[str, Any], names: list[str], areas: list[str]) -> Table:
    rows = [
        [
            area,
            name,
            *(result[column][pool][number] for column in ("counts", "mean_difficulty", "sd_difficulty")),
            100 * gap,
        ]
        for number, (area, gap) in enumerate(zip(areas, result["gaps"], strict=True))
        for pool, name in enumerate(names)
    ]
    columns: list[str | Column] = [
        "Area",
        "Pool",
        "Items",
        "Mean difficulty",
        "SD",
        Column("Area's largest gap (%)", 2),
    ]
    return Table("", columns, rows, "The gap is the most that one pool's information exceeds another's, from -2 to 2.")
