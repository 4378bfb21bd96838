"""The report of a scoring run."""

from typing import Any

from itembank.models import Run
from itembank.reports.description import Block, Chart, Column, Facts, Guide, Report, Section, Series, Table, Text
from itembank.selection import Selection


def scoring_report(run: Run) -> Report:
    result, group = run.result, run.result["group"]
    sections = [Section("What was used", [_basis(run)])]
    if group:
        sections.insert(0, Section("Scores", _scores(group, result["standard"])))
    if "decisions" in group:
        sections.insert(1, Section("Decisions", _decisions(group)))
    if group.get("subscores"):
        sections.insert(-1, Section("Content areas", [_subscores(group["subscores"])]))
    return Report(f"Scores for {run.subject}", _summary(result), sections)


def _summary(result: dict[str, Any]) -> Text:
    changes, group = result["changes"], result["group"]
    sentences = [f"{result['scored']:,} of {result['sittings']:,} sittings have a score."]
    if "pass_rate" in group:
        sentences.append(f"{group['pass_rate']:.1%} pass.")
    elif not result["form"]:
        sentences.append("They were not on a fixed form, so they have estimates but no pass or fail.")
    if changes["rescored"]:
        sentences.append(
            f"{changes['rescored']:,} were scored before: {changes['now_pass']:,} now pass who failed, and "
            f"{changes['now_fail']:,} now fail who passed. The earlier results are kept."
        )
    return Text(" ".join(sentences), "caution" if changes["now_pass"] or changes["now_fail"] else "neutral")


def _scores(group: dict[str, Any], standard: dict[str, Any] | None) -> list[Block]:
    bins, guides = group["histogram"], [Guide("x", standard["cut"], "Cut")] if standard else []
    facts = [("Mean theta", group["mean"]), ("SD", group["sd"]), ("Empirical reliability", group["reliability"])]
    if "marginal_reliability" in group:
        facts.append(("Marginal reliability", group["marginal_reliability"]))
    counts = Series("Sittings", bins["theta"], bins["candidates"], "bars")
    distribution = Chart("Distribution", "Theta", "Sittings", [counts], guides)
    if raw := group.get("raw_scores"):
        counts = Series("Sittings", list(range(len(raw["candidates"]))), raw["candidates"], "bars")
        raw_cut = [] if raw["cut"] is None else [Guide("x", raw["cut"] - 0.5, "Cut")]
        distribution = Chart("Distribution", "Raw score", "Sittings", [counts], raw_cut)
    errors = Series("Mean standard error", bins["theta"], bins["se"], "line-points")
    return [
        Facts(facts),
        distribution,
        Chart("Conditional error", "Theta", "Standard error", [errors], guides),
    ]


def _decisions(group: dict[str, Any]) -> list[Block]:
    rates = ("accuracy", "consistency", "kappa", "placed_too_high", "placed_too_low")
    kinds = (("Pass or fail", "decisions"), ("Performance level", "level_decisions"))
    blocks: list[Block] = [
        Table(
            "Accuracy and consistency",
            ["Decision", *(rate.replace("_", " ").capitalize() for rate in rates)],
            [[title, *(group[key][rate] for rate in rates)] for title, key in kinds if key in group],
            "Accuracy is the share placed as their true ability would place them. Consistency is the share that a "
            "second sitting would place in the same way.",
        )
    ]
    if "levels" in group:
        blocks.append(Table("Performance levels", ["Level", "Sittings", "Share"], group["levels"]))
    return blocks


def _subscores(areas: list[dict[str, Any]]) -> Table:
    return Table(
        "Subscores",
        ["Area", Column("Points", 0), "Share of points earned", "Reliability", "Correlation with the whole"],
        [[area[name] for name in ("area", "points", "share", "reliability", "correlation")] for area in areas],
        "Subscores are weighted likelihood estimates from each area's own items.",
    )


def _basis(run: Run) -> Facts:
    result, settings, standard = run.result, run.settings, run.result["standard"]
    method = result["table"] or f"{result['estimator'].upper()} from the response pattern"
    if result["estimator"] in ("eap", "map"):
        method += f", with a normal prior of mean {settings['prior_mean']:g} and SD {settings['prior_sd']:g}"
    return Facts(
        [
            ("Form", result["form"] or "None"),
            ("Scored by", method),
            ("Passing standard", f"{standard['name']}, reported as {standard['score']:g}" if standard else "None"),
            ("Sittings", str(Selection(**settings["selection"]))),
            ("Parameter versions", len(result["parameter_versions"])),
            ("Scoring rules", len(result["scoring_rules"])),
        ]
    )
