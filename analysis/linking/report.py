"""A link, described for a calibration's report and for the anchor screening page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from django.urls import reverse

from analysis import irt
from analysis.irt.linking.methods import GROUP_DESIGNS, REGRESSION
from analysis.linking import review
from analysis.linking.evidence import Evidence
from analysis.linking.record import LinkRecord
from itembank.admin.pages import run_link
from itembank.errors import Refusal
from itembank.links import item_links
from itembank.models import Run
from itembank.reports.description import Block, Chart, Column, Facts, Guide, Link, Section, Series, Table

ANCHOR_COLUMNS = [
    Column("Bank's difficulty"),
    Column("Displacement"),
    Column("Error"),
    Column("Robust z", 1),
    Column("Slope's robust z", 1),
    Column("Curve distance"),
    Column("Position shift", 0),
]
_THETA = np.linspace(-4, 4, 41)


def link_sections(run: Run) -> list[Section]:
    if run.result["link"] is None:
        return []
    record = LinkRecord(**run.result["link"])
    evidence, link = Evidence.restore(run, record), record.link
    cut = record.cut or 0.0
    if record.method in GROUP_DESIGNS:
        return [Section("Link", [_facts(run, record), effect_table(evidence, {"This link": link}, record.cut)])]
    links = {"This link": link, **alternatives(evidence, record)}
    return [
        Section("Link", [_facts(run, record), effect_table(evidence, links, record.cut)]),
        Section("Anchors", [*anchor_charts(evidence, link, cut), _anchor_table(run, evidence, record)]),
        *comparison_sections(evidence, link, cut),
        *_path_sections(record),
    ]


def alternatives(evidence: Evidence, record: LinkRecord) -> dict[str, irt.Link]:
    """The link that the other decision on the flagged anchors would give."""
    if not record.flagged:
        return {}
    if record.flagged[0] not in record.anchors:
        return {"Keeping the flagged anchors": evidence.link(record.method, [*record.anchors, *record.flagged])}
    clean = [code for code in record.anchors if code not in record.flagged]
    return {"Dropping the flagged anchors": evidence.link(record.method, clean)} if clean else {}


def effect_table(evidence: Evidence, links: Mapping[str, irt.Link], cut: float | None) -> Table:
    on_one_form = bool(evidence.layout.raw_frequencies)
    rows = []
    for name, link in links.items():
        effect = evidence.effect(link, cut or 0.0)
        at_cut = [effect.expected_score, effect.raw_cut] if on_one_form else [effect.own_cut]
        constants = [link.slope, link.intercept, link.error_at(cut or 0.0)]
        rows.append([name, len(link.anchors), *constants, *at_cut, 100 * effect.pass_rate])
    at_cut_columns = [Column("Score at the cut", 2), "Raw cut"] if on_one_form else ["Cut on the new scale"]
    notes = [
        "The bank has no passing standard, so the cut is taken as 0." if cut is None else f"The cut is {cut:.3f}.",
        "The pass rate is the share of these candidates whose "
        + ("raw score reaches the raw cut." if on_one_form else "ability reaches it."),
        "With fixed anchors, other links are approximate until they are run." if evidence.fit.fixed else "",
    ]
    return Table(
        "Effect on the cut score and the pass rate",
        ["Link", "Anchors", "Slope", "Intercept", "Error at the cut", *at_cut_columns, Column("Pass rate, %", 1)],
        rows,
        " ".join(filter(None, notes)),
    )


def anchor_charts(evidence: Evidence, link: irt.Link, cut: float) -> Iterator[Chart]:
    statistics = evidence.statistics(link)
    codes, used = np.array(statistics.codes), np.isin(statistics.codes, link.anchors)
    linked = link.apply(evidence.new)

    def scatter(name: str, x: np.ndarray, y: np.ndarray) -> Chart:
        ends = [np.nanmin([x, y]), np.nanmax([x, y])]
        groups = [("Anchors", used, 0), ("Dropped", ~used, 1)]
        points = [Series(n, x[at], y[at], "points", codes[at].tolist(), colour=c) for n, at, c in groups if at.any()]
        line = Series("No change", ends, ends, "dashed", colour=2)
        return Chart(f"{name} of the common items", "In the bank", "Now, after linking", [*points, line])

    yield scatter("Difficulties", statistics.base_difficulty, statistics.base_difficulty + statistics.displacement)
    if not evidence.fit.fixed and np.ptp(np.nan_to_num(linked.a, nan=1.0)) > 0:
        yield scatter("Slopes", evidence.base.a, linked.a)
    curves: list[tuple[str, irt.Items, Any]] = [
        ("In the bank", evidence.base, "line"),
        ("Before linking", evidence.new, "dashed"),
        ("After linking", linked, "dashed"),
    ]
    yield Chart(
        "The anchors' characteristic curve",
        "Ability",
        "Expected score",
        [Series(n, _THETA, each.select(link.anchors).expected_scores(_THETA).sum(axis=1), s) for n, each, s in curves],
        [Guide("x", cut, "Cut")],
    )


def anchor_rows(evidence: Evidence, record: LinkRecord, link: irt.Link) -> dict[str, list[float]]:
    """The `ANCHOR_COLUMNS` of each common item: the flagged first, then by the size of the displacement."""
    found = evidence.statistics(link)
    now, before = evidence.layout.positions, record.base_positions
    shifts = [now.get(code, np.nan) - before.get(code, np.nan) for code in found.codes]
    slope_z = found.slope_z if found.slope_z.any() else found.slope_z * np.nan
    columns = (found.base_difficulty, found.displacement, found.errors, found.robust_z, slope_z)
    rows = dict(zip(found.codes, np.column_stack([*columns, found.curve_distance, shifts]).tolist(), strict=True))
    flagged = set(record.flagged)
    return dict(sorted(rows.items(), key=lambda row: (row[0] not in flagged, -abs(row[1][1]))))


def flag_rule(evidence: Evidence) -> str:
    limits = evidence.thresholds
    rule = (
        f"a robust z over {limits.max_robust_z:g} that their standard errors cannot explain, or a displacement of "
        f"{limits.drift_watch:g} or more that is far beyond those errors"
    )
    if evidence.fit.fixed or all(item.model in ("rasch", "pcm") for item in (*evidence.new, *evidence.base)):
        rule = f"a significant displacement of {limits.drift_watch:g} or more"
    return f"Anchors are flagged at {rule}, worst first. A negative displacement means that the item is now easier."


def comparison_sections(evidence: Evidence, link: irt.Link, cut: float) -> Iterator[Section]:
    if not evidence.fit.fixed:
        yield Section("All methods", [_methods_table(evidence, link, cut)])
    yield Section("How well the anchors represent the test", list(_representation(evidence, link)))


def _facts(run: Run, record: LinkRecord) -> Facts:
    link, choices = record.link, run.settings["link"]
    facts: list[tuple[str, Any]] = [
        ("Design", record.design),
        ("Method", link.method),
        ("Slope", link.slope),
        ("Error of the slope", link.slope_error),
        ("Intercept", link.intercept),
        ("Error of the intercept", link.intercept_error),
        ("Common items", "keep the bank's values" if choices["common_items"] == "keep" else "averaged with the bank's"),
    ]
    if choices["reason"]:
        facts.append(("Reason for the choice", choices["reason"]))
    if record.method not in GROUP_DESIGNS:
        facts.append(("Screening", Link(f"{len(link.anchors):,} anchors", reverse("admin:anchors", args=[run.pk]))))
    return Facts(facts)


def _anchor_table(run: Run, evidence: Evidence, record: LinkRecord) -> Table:
    rows = anchor_rows(evidence, record, record.link)
    links, used, flagged = item_links(run.bank, rows), set(record.anchors), set(record.flagged)
    return Table(
        "Common items",
        ["Item", "Flagged", "Used", *ANCHOR_COLUMNS],
        [[links[code], code in flagged, code in used, *row] for code, row in rows.items()],
        flag_rule(evidence),
        ["caution" if code in flagged else "neutral" for code in rows],
    )


def _methods_table(evidence: Evidence, chosen: irt.Link, cut: float) -> Table:
    links = irt.compare_links(evidence.new.select(chosen.anchors), evidence.base)
    rows: list[Sequence[Any]] = []
    for method, link in links.items():
        if not isinstance(link, Refusal):
            effect, name = evidence.effect(link, cut), method + " (comparison only)" * (method == REGRESSION)
            constants = [link.slope, link.slope_error, link.intercept, link.intercept_error]
            rows.append([name, *constants, effect.own_cut, effect.raw_cut, 100 * effect.pass_rate])
    return Table(
        "The same anchors by every method",
        [
            "Method",
            "Slope",
            "Error",
            "Intercept",
            "Error",
            "Cut on the new scale",
            "Raw cut",
            Column("Pass rate, %", 1),
        ],
        rows,
        " ".join(link.message for link in links.values() if isinstance(link, Refusal)),
        ["good" if row[0] == chosen.method else "neutral" for row in rows],
    )


def _representation(evidence: Evidence, link: irt.Link) -> Iterator[Block]:
    groups = zip(("Scored items", "Anchors"), review.difficulties(evidence, link), strict=True)
    rows = [(name, len(b), b.mean(), b.std(), b.min(), b.max()) for name, b in groups if len(b)]
    yield Table("Difficulty", ["Items", "Number", "Mean", "SD", "Lowest", "Highest"], rows)
    if shares := review.content_shares(evidence, link):
        columns: list[str | Column] = ["Content", Column("Scored items, %", 0), Column("Anchors, %", 0)]
        yield Table("Content", columns, [(area, 100 * form, 100 * own) for area, (form, own) in shares.items()])


def _path_sections(record: LinkRecord) -> Iterator[Section]:
    if len(record.paths) < 2:
        return
    cut = record.cut or 0.0
    own_cut = (cut - record.intercept) / record.slope
    rows = [
        [run_link(path.origin), path.anchors]
        + ([link.slope * own_cut + link.intercept - cut, link.error_at(cut)] if (link := path.link) else [None, None])
        for path in record.paths
    ]
    note = "How far a link through each earlier run's anchors alone would move the abilities at the cut."
    yield Section(
        "Paths", [Table("Where the anchors' values came from", ["Run", "Anchors", "Gap", "Error"], rows, note)]
    )
