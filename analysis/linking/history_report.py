"""A scale's history, or the chain that leads to one parameter version, as a report."""

from typing import Any

import numpy as np

from analysis.irt.linking.history import PATH_TOLERANCE, Standing
from analysis.linking.history import History, Stage
from itembank.admin.pages import run_link
from itembank.reports.description import Chart, Column, Report, Section, Series, Table, Text, Tone


def history_report(history: History) -> Report:
    sections = [Section("Links", [_links_chart(history), _error_chart(history), stages_table(history)])]
    rows = [
        [run_link(stage.run), *map(run_link, _origins(standing)), found.gap, found.error, not found.matters]
        for stage, standing in history
        if (found := standing.disagreement)
    ]
    if rows:
        note = f"The two paths that are furthest apart disagree if the gap is significant and over {PATH_TOLERANCE:g}."
        tones: list[Tone] = ["neutral" if row[-1] else "bad" for row in rows]
        table = Table(
            "Runs that several paths reach", ["Run", "Through", "And", "Gap", "Error", "Agree"], rows, note, tones
        )
        sections.append(Section("Agreement of paths", [table]))
    return Report(f"Scale history of {history.bank}", history_verdict(history), sections)


def history_summary(history: History) -> dict[str, Any]:
    """What the command prints with `--json`."""
    return {
        "theta": history.theta,
        "runs": [
            {
                "run": stage.run,
                "subject": stage.subject,
                "date": stage.day,
                "link": stage.link and {key: getattr(stage.link, key) for key in ("method", "slope", "intercept")},
                "anchors_from": {path.origin: path.anchors for path in stage.paths},
                "flagged_anchors": stage.flagged,
                "mean_ability": stage.mean_ability,
                "error": standing.own_error,
                "accumulated_error": standing.accumulated_error,
                "paths": (found := standing.disagreement)
                and {"runs": found.origins, "gap": found.gap, "error": found.error, "agree": not found.matters},
            }
            for stage, standing in history
        ],
    }


def stages_table(history: History) -> Table:
    columns = ["Run", "Date", "Data", "Link", "Slope", "Intercept", "From runs", "Anchors", "Flagged", "Kept"]
    return Table(
        "From the first parameters on",
        [*columns, Column("Mean ability", 2), "Error", "Accumulated"],
        [
            [
                run_link(stage.run),
                stage.day,
                stage.subject,
                *_link_cells(history, stage),
                stage.mean_ability,
                standing.own_error,
                standing.accumulated_error,
            ]
            for stage, standing in history
        ],
        f"Kept counts the flagged anchors that stayed in the link. Standard errors are at {history.theta:.3f}, from "
        "the sampling of candidates. Drift that was kept adds to them.",
        ["caution" if _kept_flagged(stage) else "neutral" for stage in history.stages],
    )


def _link_cells(history: History, stage: Stage) -> list[Any]:
    if stage.link is None:
        unlinked = "none" if stage.kind == "calibration" else "taken as on the scale"
        return ["defines the scale" if stage.run == history.bank.scale_run_id else unlinked, *[None] * 6]
    link, origins = stage.link, ", ".join(str(path.origin) for path in stage.paths)
    return [
        link.method,
        link.slope,
        link.intercept,
        origins,
        len(link.anchors),
        len(stage.flagged),
        _kept_flagged(stage),
    ]


def _kept_flagged(stage: Stage) -> int:
    return len(set(stage.flagged) & set(stage.link.anchors)) if stage.link else 0


def _origins(standing: Standing) -> list[Any]:
    return list(standing.disagreement.origins) if standing.disagreement else []


def history_verdict(history: History) -> Text:
    links = sum(stage.link is not None for stage in history.stages)
    sentences = [f"Run {history.bank.scale_run_id} defines the scale, and no calibration has been linked to it yet."]
    if links:
        sentences = [
            f"Run {history.bank.scale_run_id} defines the scale, and {links:,} "
            f"{'link has' if links == 1 else 'links have'} carried it on. The accumulated standard error at "
            f"{history.theta:.2f} is at most {max(standing.accumulated_error for standing in history.standings):.3f}."
        ]
    if kept := [str(stage.run) for stage in history.stages if _kept_flagged(stage)]:
        sentences.append(f"Runs that kept flagged anchors: {', '.join(kept)}.")
    if apart := [str(stage.run) for stage, each in history if each.disagreement and each.disagreement.matters]:
        sentences.append(f"Runs whose paths disagree: {', '.join(apart)}.")
    return Text(" ".join(sentences), "bad" if apart else "caution" if kept else "good")


def _names(history: History) -> list[str]:
    return [f"Run {stage.run}: {stage.subject}" for stage in history.stages]


def _links_chart(history: History) -> Chart:
    places = {stage.run: (number, stage.mean_ability or 0.0) for number, stage in enumerate(history.stages, 1)}
    numbers, means = zip(*places.values(), strict=True)
    # A link that passes over other runs is arched, or it would hide behind the links between them. NaN ends each one.
    along = np.append(np.linspace(0, 1, 9), np.nan)
    arch = along * (1 - along) * 2 * max(np.ptp(means), 0.1) / len(places)
    x: list[float] = []
    y: list[float] = []
    for stage in history.stages:
        end, end_mean = places[stage.run]
        for start, start_mean in (places[path.origin] for path in stage.paths if path.origin in places):
            x += list(start + along * (end - start))
            y += list(start_mean + along * (end_mean - start_mean) + arch * (end - start - 1))
    errors = [1.96 * standing.accumulated_error for standing in history.standings]
    return Chart(
        "Each link",
        "Order of approval",
        "Candidates' mean ability",
        [
            Series("Links", x, y, colour=2),
            Series("Runs", numbers, means, "points", _names(history), errors, colour=0),
        ],
        note="A line joins each run to those that gave it anchors. Bars are 95% intervals for the accumulated error. "
        "A run with no candidates is drawn at 0.",
    )


def _error_chart(history: History) -> Chart:
    numbers, names, standings = list(range(1, len(history.stages) + 1)), _names(history), history.standings
    return Chart(
        "Error accumulated",
        "Order of approval",
        f"Standard error at {history.theta:.2f}",
        [
            Series("Accumulated", numbers, [each.accumulated_error for each in standings], "line-points", names),
            Series("Of the link itself", numbers, [each.own_error for each in standings], "points", names),
        ],
    )
