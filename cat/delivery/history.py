"""Reading the events that a sitting records beside its answers. Positions count from 1."""

from enum import StrEnum
from typing import Any

from itembank.item_types.marking import RawAnswer
from itembank.models import Sitting


class Event(StrEnum):
    # `items` could not be chosen, from this position on.
    EXCLUDED = "excluded"
    # The item was blocked while it was on screen.
    BLOCKED = "blocked"
    # The item's time, or the test's, ran out. An answer that came too late is kept as `late`.
    TIMEOUT = "timeout"
    # The test was cut short, for the `Ending` in `why`.
    ENDED = "ended"


class Ending(StrEnum):
    TIME = "time"
    IDLE = "idle"
    EARLY = "early"


def note(sitting: Sitting, kind: Event, position: int, **details: Any) -> None:
    sitting.events.append({"kind": kind.value, "position": position, **details})


def events_of(sitting: Sitting, kind: Event) -> dict[int, dict[str, Any]]:
    return {event["position"]: event for event in sitting.events if event["kind"] == kind}


def excluded_at(sitting: Sitting, position: int) -> list[str]:
    """The codes that could not be chosen for this position."""
    changes = [event["items"] for since, event in events_of(sitting, Event.EXCLUDED).items() if since <= position]
    return changes[-1] if changes else []


def ending(sitting: Sitting) -> Ending | None:
    """Why the sitting was cut short, if it was."""
    return next((Ending(event["why"]) for event in events_of(sitting, Event.ENDED).values()), None)


def answer_as_sent(sitting: Sitting, position: int) -> RawAnswer:
    """None where time ran out and nothing was sent."""
    timeout = events_of(sitting, Event.TIMEOUT).get(position)
    return timeout.get("late") if timeout else sitting.answers[position - 1]
