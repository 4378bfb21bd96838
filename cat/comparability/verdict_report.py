"""The opening of a study's report: the verdict, each criterion, and what the verdict takes on trust."""

from collections.abc import Sequence
from typing import Any

from django.urls import reverse

from cat.engine.rules import Tolerances
from itembank.errors import name_some
from itembank.reports.description import Block, Column, Link, Section, Table, Text, Tone

Stored = dict[str, Any]

TONES: dict[str, Tone] = {"not comparable": "bad", "undecided": "caution", "comparable": "good"}
_FINDINGS = {"not comparable": "Fails", "undecided": "In doubt", "comparable": "Passes"}


def verdict_text(result: Stored, stale: Sequence[str], *, fixed_replications: bool) -> Text:
    names, verdict = [pool["name"] for pool in result["pools"]], result["verdict"]
    if verdict == "not comparable":
        reasons = [f"Pool {pool['name']} {fault}." for pool in result["pools"] for fault in pool["faults"]]
        if failed := _criteria(result, verdict):
            reasons.append(f"The pools differ by more than the tolerance in {failed}.")
    elif verdict == "undecided":
        reasons = [f"No criterion fails, but simulation error leaves doubt about {_criteria(result, verdict)}."]
        reasons.append(
            "Run the study without a fixed number of replications, so that it can settle them."
            if fixed_replications
            else "These differences are too near their tolerances to settle; match the pools more closely."
        )
    elif len(names) == 1:
        reasons = [f"Pool {names[0]} was studied alone. It meets the blueprint and never ran out of items."]
    else:
        reasons = [
            f"It makes no practical difference which of the pools {name_some(names)} a candidate is given: "
            "scores, their precision, decisions and item exposure are within tolerance for every pair."
        ]
    if stale:
        reasons.append(
            f"This evidence is stale for {name_some(stale)}, as the rules or items have changed. Run the study again."
        )
    tone = "caution" if stale and verdict == "comparable" else TONES[verdict]
    return Text(" ".join([f"{verdict.capitalize()}.", *reasons]), tone)


def _criteria(result: Stored, verdict: str) -> str:
    pairs: dict[str, list[str]] = {}
    for check in result["checks"]:
        if check["verdict"] == verdict:
            pairs.setdefault(_title(check), []).append(f"{check['first']} and {check['second']}")
    return "; ".join(f"{title} ({name_some(pools, 3)})" for title, pools in pairs.items())


def criteria_titles(checks: Sequence[Stored], verdict: str) -> list[str]:
    return [_title(check) for check in checks if check["verdict"] == verdict]


def _title(check: Stored) -> str:
    return str(Tolerances.model_fields[check["criterion"]].title)


def verdict_section(result: Stored) -> Section:
    blocks: list[Block] = []
    if result["checks"]:
        low, high = result["judged_range"]
        worst = [
            min((check for check in result["checks"] if check["criterion"] == criterion), key=_severity)
            for criterion in Tolerances.model_fields
        ]
        note = (
            "A criterion passes when the whole 95% interval of the difference (second pool less first) is inside "
            f"the tolerance. Conditional criteria are judged from theta {low:.2f} to {high:.2f}, which holds 99% of "
            "the population, and shown where they are furthest from passing."
        )
        blocks.append(checks_table("Each criterion, for the pair that differs most", worst, note))
    return Section("Verdict", [*blocks, *_parameter_status(result)])


def _severity(check: Stored) -> tuple[int, float]:
    return list(TONES).index(check["verdict"]), -abs(check["difference"]) - check["margin"]


def checks_table(title: str, checks: Sequence[Stored], note: str = "") -> Table:
    columns = [Column("Difference", 4), Column("95% margin", 4), Column("Tolerance"), Column("At theta", 2)]
    rows = [
        [_title(check).capitalize(), _FINDINGS[check["verdict"]], f"{check['first']} and {check['second']}"]
        + [check[key] for key in ("difference", "margin", "tolerance", "place")]
        for check in checks
    ]
    tones = [TONES[check["verdict"]] for check in checks]
    return Table(title, ["Criterion", "Finding", "Pools", *columns], rows, note, tones)


def _parameter_status(result: Stored) -> list[Block]:
    sources = [(pool["name"], source) for pool in result["pools"] for source in pool["sources"]]
    status = Text(**result["link_status"])
    trust = "A simulation takes the item parameters to be true, so it cannot see drift or a bad link."
    return [
        Text(f"{trust} {status.text}", status.tone),
        Table(
            "Where the parameters came from",
            ["Pool", "Run", "Kind", "Items", "Link", "Superseded since freezing"],
            [
                [
                    name,
                    Link(f"Run {source['run']}", reverse("admin:itembank_run_change", args=[source["run"]])),
                    source["kind"],
                    source["items"],
                    source["link"] or "none",
                    source["superseded"],
                ]
                for name, source in sources
            ],
            tones=["caution" if source["superseded"] else "neutral" for _, source in sources],
        ),
    ]
