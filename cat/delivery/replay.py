"""Working a sitting out again from its record, and tracing its decision to what it rests on."""

import math
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from cat.delivery.delivered import DeliveredTest, ReplayedStep, delivered_test
from cat.delivery.history import Event, ending, events_of
from cat.engine.version import ENGINE_VERSION
from itembank.actors import Actor, Permission
from itembank.models import ParameterVersion, Result, Sitting
from itembank.models.sittings import NOT_REACHED

# Processors may round the last digits differently.
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class TracedStep:
    """`theta` and `se` are the estimate after the answer. `run` made the item's parameters."""

    position: int
    item: str
    revision: int
    role: str
    score: int | None
    theta: float | None
    se: float | None
    reason: str
    parameter_version: int | None
    run: int | None


@dataclass(frozen=True)
class Replay:
    steps: list[TracedStep]
    differences: list[str]

    @property
    def matches(self) -> bool:
        return not self.differences


def replay(actor: Actor, sitting: Sitting) -> Replay:
    """Choose every item again from the seed and the raw answers, and compare with the result first stored."""
    actor.require(Permission.VIEW_CANDIDATES, sitting.administration.bank)
    test = delivered_test(sitting)
    again = list(test.steps(sitting))
    differences = _item_differences(test, sitting, again)
    if sitting.ended_at:
        differences += _result_differences(sitting.results.earliest("pk"), test.result(sitting))
    if differences and (version := test.setup.details.get("engine", ENGINE_VERSION)) != ENGINE_VERSION:
        differences.append(f"It was delivered by version {version} of the engine, and this is {ENGINE_VERSION}.")
    return Replay(_traced(test, sitting, again), differences)


def _item_differences(test: DeliveredTest, sitting: Sitting, again: list[ReplayedStep]) -> list[str]:
    recorded: list[str | None] = [test.slots[pk].code for pk in sitting.revisions]
    if sitting.ended_at and not ending(sitting):
        recorded.append(None)
    for position, (code, step) in enumerate(zip(recorded, again, strict=False), 1):
        if code != step.item:
            return [f"Position {position} was {code or 'the end'}, and replays as {step.item or 'the end'}."]
    return []


def _result_differences(stored: Result, again: Result) -> list[str]:
    pairs = {
        name: (getattr(stored, name), getattr(again, name))
        for name in ("theta", "se", "raw_score", "reported_score", "passed")
    }
    return [
        f"{name} was {was}, and replays as {now}."
        for name, (was, now) in pairs.items()
        if was != now and (was is None or now is None or not math.isclose(was, now, abs_tol=_TOLERANCE))
    ]


def _traced(test: DeliveredTest, sitting: Sitting, again: list[ReplayedStep]) -> list[TracedStep]:
    used: Any = test.setup.details.get("parameter_versions") or test.item_set.entries.values("parameters")
    found = ParameterVersion.objects.filter(pk__in=used).values_list("revision__item", "pk", "run")
    sources = {item: (version, run) for item, version, run in found}
    blocked, timeouts, steps = events_of(sitting, Event.BLOCKED), events_of(sitting, Event.TIMEOUT), []
    rows = zip_longest(sitting.revisions, sitting.answers, again[: len(sitting.revisions)])
    for position, (revision_id, answer, step) in enumerate(rows, 1):
        slot = test.slots[revision_id]
        role = "pretest" if slot.is_pretest else "scored"
        role = "blocked" if position in blocked else "timed out" if position in timeouts else role
        score = None if answer is NOT_REACHED or position in blocked else slot.score(answer)
        step = step if step and step.item == slot.code else ReplayedStep(slot.code)
        estimate = (step.theta, step.se) if position <= len(sitting.answers) else (None, None)
        source = sources.get(slot.revision.item_id, (None, None))
        steps.append(
            TracedStep(position, slot.code, slot.revision.number, role, score, *estimate, step.reason, *source)
        )
    return steps
