"""The report of a joint link."""

from analysis.linking.record import link_summary
from itembank.admin.pages import run_link
from itembank.errors import name_some
from itembank.models import Run
from itembank.reports.description import Block, Chart, Column, Report, Section, Series, Table, Text


def joint_report(run: Run) -> Report:
    forms, flagged = run.result["forms"], run.result["flagged"]
    target = "the bank's scale" if run.result["link"] else f"the scale of run {forms[0]['run']}"
    text = f"Linked {len(forms)} calibrations to {target} by least squares, for {run.result['proposed']:,} items."
    if flagged:
        text += f" Flagged anchors: {name_some(flagged, limit=10)}."
    keys = ("slope", "slope_error", "intercept", "intercept_error")
    rows = [
        [run_link(form["run"]), form["subject"], len(link["anchors"]), *map(link.get, keys), form["mean"], form["sd"]]
        for form in forms
        for link in [link_summary(form["link"])]
    ]
    columns: list[str | Column] = [
        "Run",
        "Data",
        "Anchors",
        "Slope",
        "Error",
        "Intercept",
        "Error",
        Column("Mean", 2),
        Column("SD", 2),
    ]
    means, names, sds = ([form[key] for form in forms] for key in ("mean", "subject", "sd"))
    growth = Series("Mean and SD", list(range(1, len(forms) + 1)), means, "line-points", names, sds)
    note = "An item on several forms takes the average of its estimates. The bank's anchors keep their values."
    blocks: list[Block] = [
        Table("Links", columns, rows, note),
        Chart("Ability on one scale", "Calibration", "Ability", [growth]),
    ]
    summary = Text(text, "caution" if flagged or run.warnings else "good")
    return Report(f"Joint link: {run.subject}", summary, [Section("Links", blocks)])
