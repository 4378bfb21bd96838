"""One simulated test, item by item."""

from typing import Any

import numpy as np
from pydantic import Field

from cat import engine
from cat.engine.stop_rules import ConfidenceStop, parts
from cat.pools.loading import load_pool, pool_standing
from cat.pools.rules import exam_rules
from itembank.actors import Actor, Permission
from itembank.links import item_links
from itembank.models import Pool
from itembank.reports.description import Chart, Guide, Report, Section, Series, Table, Text
from itembank.runs.kinds import RunSettings

_USUAL_Z = 1.96
_ENDINGS = {
    "length": "at its length",
    "confidence": "once the estimate was far enough from the cut",
    "se": "once the error was small enough",
    "sprt": "on the probability ratio test",
    "glr": "on the generalised likelihood ratio test",
    "all": "once several rules held together",
}


class TraceSettings(RunSettings):
    theta: float = Field(ge=-10, le=10)
    seed: int = Field(0, ge=0, lt=2**63)
    examinee: int = Field(0, ge=0, lt=2**63)


def trace_test(actor: Actor, pool: Pool, settings: TraceSettings) -> tuple[Report, dict[str, Any]]:
    """The test as a report, and as plain data."""
    actor.require(Permission.VIEW, pool.exam.bank)
    rules = exam_rules(pool.exam)
    packed = load_pool(pool, rules, pool_standing(pool, rules))
    test = engine.trace(packed, settings.theta, seed=settings.seed, examinee=settings.examinee)
    steps, links = test.steps, item_links(pool.exam.bank, test.items)
    z = next((part.z for stop in rules.stop for part in parts(stop) if isinstance(part, ConfidenceStop)), _USUAL_Z)
    positions, difficulty = np.arange(1, len(steps) + 1), packed.items.select(test.items).difficulty
    theta, se = np.array([(step.theta, step.se) for step in steps]).reshape(-1, 2).T
    # The first few errors of ML are so wide that they would flatten the rest.
    low, high = (np.clip(theta + side * z * se, *rules.theta_range) for side in (-1, 1))
    gained = np.array([bool(step.score) for step in steps], dtype=bool)
    codes = np.array(test.items)
    series = [
        Series("Estimate", positions, theta, colour=0),
        Series(f"Estimate + {z:g} errors", positions, high, "dashed", colour=0),
        Series(f"Estimate - {z:g} errors", positions, low, "dashed", colour=0),
        *(
            Series(name, positions[which], difficulty[which], "points", labels=codes[which].tolist(), colour=colour)
            for name, which, colour in (("Difficulty, scored", gained, 2), ("Difficulty, missed", ~gained, 1))
        ),
    ]
    guides = [*(Guide("y", cut, "Cut") for cut in rules.cuts), Guide("y", settings.theta, "True ability")]
    rows = [
        [position, links[step.item], b, step.score, step.theta, step.se, step.reason, ", ".join(step.gave_way)]
        for position, b, step in zip(positions.tolist(), difficulty.tolist(), steps, strict=True)
    ]
    columns = ["Position", "Item", "Difficulty", "Score", "Estimate", "Error", "Why it was chosen", "Gave way"]
    ended = _ENDINGS.get(test.ending or "", "when the pool had no item left")
    text = (
        f"A candidate of true ability {settings.theta:g} {'passes' if test.passed else 'fails'} with an estimate of "
        f"{test.theta:.3f} (error {test.se:.3f}). The test ended after {test.length} items, {ended}."
    )
    sections = [
        Section("The estimate", [Chart("After each answer", "Position", "Theta", series, guides)]),
        Section("The items", [Table("", columns, rows)]),
    ]
    result = {name: getattr(test, name) for name in ("theta", "se", "passed", "ending")}
    report = Report(f"One test from {pool}", Text(text), sections)
    return report, result | {"steps": [step._asdict() for step in steps]}
