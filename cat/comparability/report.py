"""A study's report, from its stored result."""

from dataclasses import replace
from itertools import combinations, combinations_with_replacement, pairwise

import numpy as np

from analysis.irt.arrays import Floats
from cat.comparability.assumptions import stale_pools
from cat.comparability.verdict_report import Stored, checks_table, verdict_section, verdict_text
from cat.engine.rules import Rules
from cat.engine.scores import SCORE_EDGES, agreement
from cat.pools.description import describe_rules
from itembank.links import item_links
from itembank.models import Run
from itembank.reports.description import Block, Chart, Column, Facts, Guide, Report, Section, Series, Table

_CONDITIONAL = {
    "mean_estimate": "Mean estimate",
    "bias": "Bias",
    "empirical_se": "Empirical standard error",
    "analytical_se": "Analytical standard error",
    "empirical_mse": "Empirical mean squared error",
    "analytical_mse": "Analytical mean squared error",
    "length": "Mean length",
    "pass_rate": "Pass rate",
    "accuracy": "Decision accuracy",
    "consistency": "Decision consistency",
}
_OVERALL = {
    "pass_rate": Column("Pass rate", 4),
    "false_passes": Column("False passes", 4),
    "false_fails": Column("False fails", 4),
    "reliability": Column("Reliability", 4),
    "decision_accuracy": Column("Decision accuracy", 4),
    "decision_consistency": Column("Decision consistency", 4),
    "mean_score": Column("Mean estimate"),
    "length": Column("Mean length", 1),
}
_MAX_AREA_CHARTS = 24


def study_report(run: Run) -> Report:
    result, view = run.result, _View(run)
    summary = verdict_text(result, stale_pools(run), fixed_replications=run.settings["replications"] is not None)
    sections = [
        verdict_section(result),
        Section("Overall results", view.overall()),
        Section("Results by true ability", view.conditional()),
        Section("Scores", view.scores()),
        Section("Exposure", view.exposure()),
        Section("Items and content", view.contents()),
        Section("The rerun with another seed", view.rerun()),
        Section("How the study was run", view.method()),
    ]
    return Report(f"Pool comparability for {run.exam}", summary, sections)


class _View:
    def __init__(self, run: Run) -> None:
        self.run, self.result = run, run.result
        self.pools: list[Stored] = run.result["pools"]
        self.rules = Rules.from_mapping(run.result["rules"])
        self.weights = run.result["weights"]

    def overall(self) -> list[Block]:
        blocks: list[Block] = [
            Table(
                f"Under {weights} weights",
                ["Pool", *_OVERALL.values()],
                [[pool["name"], *(pool[key][name] for name in _OVERALL)] for pool in self.pools],
            )
            for weights, key in (("empirical", "marginal"), ("normal", "normal_marginal"))
        ]
        rows = [
            [_pair(one, other), *(_agreement(one, other) @ self.weights[kind] for kind in ("empirical", "normal"))]
            for one, other in combinations_with_replacement(self.pools, 2)
        ]
        columns = [Column("Empirical weights", 4), Column("Normal weights", 4)]
        note = "The chance that a candidate who sat two tests would get the same decision from both."
        blocks.append(Table("Decision consistency within and across pools", ["Pools", *columns], rows, note))
        blocks += self._shares("How tests ended", "ending_share")
        blocks += self._shares("Tests in which a constraint gave way", "gave_way_share")
        if self.rules.other_cuts:
            levels = [f"Under {self.rules.cuts[0]:g}", *(f"From {cut:g}" for cut in self.rules.cuts)]
            found = [[p["name"], p["marginal"]["level_accuracy"], *p["marginal"]["level_share"]] for p in self.pools]
            blocks.append(Table("Levels", ["Pool", "In the right level", *levels], found))
        return blocks

    def _shares(self, title: str, key: str) -> list[Block]:
        names = sorted({name for pool in self.pools for name in pool["marginal"][key]})
        rows = [[pool["name"], *(pool["marginal"][key].get(name, 0.0) for name in names)] for pool in self.pools]
        return [Table(title, ["Pool", *(Column(name, 4) for name in names)], rows)] if names else []

    def conditional(self) -> list[Block]:
        charts: list[Block] = [
            self._chart(title, title, self._curves("conditional", key)) for key, title in _CONDITIONAL.items()
        ]
        theta = self.weights["theta"]
        across = [Series(_pair(*pair), theta, _agreement(*pair)) for pair in combinations(self.pools, 2)]
        if across:
            charts.append(self._chart("Decision consistency across pools", "Decision consistency", across))
        rows = [
            [pool["name"], *row]
            for pool in self.pools
            for row in zip(*(pool["conditional"][key] for key in ("theta", "replications", *_CONDITIONAL)), strict=True)
        ]
        return [*charts, Table("By true ability", ["Pool", "Theta", "Tests", *_CONDITIONAL.values()], rows)]

    def scores(self) -> list[Block]:
        below = np.array([pool["marginal"]["share_at_or_below"] for pool in self.pools])
        shown = (below.max(axis=0) > 1e-4) & (below.min(axis=0) < 1 - 1e-4)
        names = [pool["name"] for pool in self.pools]
        series = [Series(name, SCORE_EDGES[shown], row[shown]) for name, row in zip(names, below, strict=True)]
        edges = self.rules.interval_edges
        intervals = [f"under {edges[0]:.2f}", *(f"{low:.2f} to {high:.2f}" for low, high in pairwise(edges))]
        intervals.append(f"{edges[-1]:.2f} and over")

        def by_interval(title: str, key: str, decimals: int) -> Table:
            kinds = [("marginal", ""), ("normal_marginal", " (normal)")]
            columns = [Column(name + suffix, decimals) for _, suffix in kinds for name in names]
            values = [pool[kind][key] for kind, _ in kinds for pool in self.pools]
            return Table(title, ["Estimate", *columns], list(zip(intervals, *values, strict=True)))

        return [
            self._chart("Score distributions", "Share at or below", series, x_title="Estimate"),
            by_interval("Share of candidates by score interval", "interval_share", 3),
            by_interval("Mean length by score interval", "interval_length", 1),
            by_interval("Standard error by score interval", "interval_se", 3),
        ]

    def exposure(self) -> list[Block]:
        exposures = {pool["name"]: pool["exposure"] for pool in self.pools}
        top = [(name, code, rate) for name, found in exposures.items() for code, rate in found["most_exposed"]]
        unused = [(name, code) for name, found in exposures.items() for code in found["unused_items"]]
        links = item_links(self.run.bank, (row[1] for row in (*top, *unused)))
        series = [Series(name, found["ranks"], found["rates"]) for name, found in exposures.items()]
        rows = [
            [pool["name"], pool["stock"]["items"], pool["exposure"]["unused"]]
            + [pool["marginal"][key] for key in ("highest_exposure", "overlap")]
            for pool in self.pools
        ]
        note = "Exposure is the share of candidates who see an item. Overlap is the part of a test that two have alike."
        return [
            Table("Exposure and overlap", ["Pool", "Items", "Never given", "Highest exposure", "Overlap"], rows, note),
            Chart("Item exposure", "Items, from the most exposed", "Exposure", series),
            Table(
                "The most exposed items",
                ["Pool", "Item", "Exposure"],
                [[name, links.get(code, code), rate] for name, code, rate in top],
            ),
            self._chart("Highest exposure by true ability", "Exposure", self._curves("conditional", "top_exposure")),
            self._chart("Items given by true ability", "Items", self._curves("conditional", "items_used")),
            *([Table("Items never given", ["Pool", "Item"], [[n, links.get(c, c)] for n, c in unused])] * bool(unused)),
        ]

    def contents(self) -> list[Block]:
        stocks = [("All", pool["name"], pool["stock"]) for pool in self.pools]
        by_area = [(stock["area"] or "(none)", pool["name"], stock) for pool in self.pools for stock in pool["areas"]]
        stocks += sorted(by_area, key=lambda row: row[0])
        keys: tuple[str, ...] = ("items", "lowest", "highest", "mean", "sd")
        blocks: list[Block] = [
            Table(
                "Item difficulty",
                ["Content area", "Pool", "Items", "Lowest", "Highest", "Mean", "SD"],
                [[area, name, *(stock[key] for key in keys)] for area, name, stock in stocks],
            )
        ]
        keys = ("target", "mean", "lowest", "highest")
        shares = [[s["area"], pool["name"], *(s[key] for key in keys)] for pool in self.pools for s in pool["shares"]]
        if shares:
            columns = ["Content area", "Pool", "Target", "Mean", "Lowest", "Highest"]
            rows = sorted(shares, key=lambda row: row[0])
            blocks.append(Table("Content shares achieved", columns, rows, "Over all simulated tests, unweighted."))
        blocks.append(self._chart("Pool information", "Information", self._curves("stock", "information")))
        colours = {pool["name"]: number for number, pool in enumerate(self.pools)}
        for shown in sorted({area for area, _, _ in by_area})[:_MAX_AREA_CHARTS]:
            series = [
                Series(name, self.weights["theta"], stock["information"], colour=colours[name])
                for area, name, stock in by_area
                if area == shown
            ]
            blocks.append(self._chart(f"Information in {shown}", "Information", series))
        return blocks

    def rerun(self) -> list[Block]:
        def both(key: str) -> Chart:
            again = [replace(s, name=f"{s.name}, rerun", style="dashed") for s in self._curves("rerun", key)]
            series = [*self._curves("conditional", key), *again]
            return self._chart(f"{_CONDITIONAL[key]}, with both seeds", _CONDITIONAL[key], series)

        rows = [
            [pool["name"], *(pool["rerun_marginal"][key] - pool["marginal"][key] for key in _OVERALL)]
            for pool in self.pools
        ]
        note = "Two runs of one pool differ by simulation error alone. The verdict does not use the rerun."
        table = Table("The rerun less the first run", ["Pool", *_OVERALL.values()], rows, note)
        return [table, both("bias"), both("empirical_se")]

    def method(self) -> list[Block]:
        sittings, theta = self.result["sittings"], self.weights["theta"]
        replications = [count for pool in self.pools for count in pool["conditional"]["replications"]]
        facts = [
            ("Tests simulated", self.result["tests"]),
            ("Tests at each ability", " to ".join(f"{n:,}" for n in sorted({min(replications), max(replications)}))),
            ("Seed", str(self.run.settings["seed"])),
            ("Empirical weights", f"{sittings:,} sittings of this exam" if sittings else "the rules' population"),
            ("Population mean", self.weights["mean"]),
            ("Population SD", self.weights["sd"]),
            ("Version of the rules", self.result["rules_version"]),
        ]
        series = [
            Series("Empirical", theta, self.weights["empirical"], "bars"),
            Series("Normal", theta, self.weights["normal"]),
        ]
        blocks: list[Block] = [Facts([*facts, *describe_rules(self.rules)]), self._chart("Weights", "Weight", series)]
        if len(self.pools) > 2:
            blocks.append(checks_table("Each criterion, for every pair", self.result["checks"]))
        return blocks

    def _curves(self, part: str, key: str) -> list[Series]:
        theta = self.weights["theta"]
        return [Series(pool["name"], theta, pool[part][key], colour=n) for n, pool in enumerate(self.pools)]

    def _chart(self, title: str, y_title: str, series: list[Series], x_title: str = "Theta") -> Chart:
        return Chart(title, x_title, y_title, series, [Guide("x", self.rules.cut, "Cut")])


def _agreement(one: Stored, other: Stored) -> Floats:
    return agreement(*(np.array(pool["conditional"]["pass_rate"]) for pool in (one, other)))


def _pair(one: Stored, other: Stored) -> str:
    return f"{one['name']} twice" if one is other else f"{one['name']} and {other['name']}"
