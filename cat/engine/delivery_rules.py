"""The `[delivery]` section of an exam's rules. Nothing in it changes a simulated test."""

from typing import Literal

from pydantic import Field, StrictBool

from cat.engine.sections import Section


class DeliveryRules(Section):
    """Retakes, expiry and release. docs/delivery.md explains each."""

    max_attempts: int | None = Field(None, strict=True, ge=1, le=1000)
    wait_days: int = Field(0, strict=True, ge=0, le=10_000)
    retake_after_pass: StrictBool = True
    seen_items: Literal["avoid", "allow"] = "avoid"
    idle_hours: float = Field(72.0, strict=True, gt=0, le=100_000)
    grace_seconds: float = Field(2.0, strict=True, ge=0, le=600)
    release: Literal["person", "automatic"] = "person"
    release_after_hours: float = Field(0.0, strict=True, ge=0, le=100_000)
    show_provisional: StrictBool = True
    near_errors: float = Field(1.0, strict=True, gt=0, le=5)
