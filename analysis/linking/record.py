"""What a calibration run stores about its link."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel

from analysis.irt.item import Item
from analysis.irt.linking.transformation import Link
from analysis.linking.layout import Layout


class PathRecord(BaseModel):
    """The anchors whose bank values came from the run `origin`, and the link through them alone."""

    origin: int
    anchors: int
    link: Link | None


class LinkRecord(BaseModel):
    """Everything needed to review the link, or to try another, without reading the responses or the bank again."""

    method: str
    slope: float
    intercept: float
    covariance: list[list[float]] | None
    anchors: tuple[str, ...]
    design: str
    flagged: tuple[str, ...]
    # Reasons for which approval needs a reason of its own.
    doubts: list[str]
    paths: list[PathRecord]
    cut: float | None

    # The bank's values of the common items when the link was made, with their versions' ids and earlier positions.
    base: list[Item]
    base_versions: dict[str, int]
    base_positions: dict[str, float]
    # With fixed anchors there are no free estimates, so each common item has a displacement and its error.
    displacements: dict[str, tuple[float, float]]
    layout: Layout
    # A hash of the other administration's responses and parameters, for a link through candidates.
    other_input: str

    @property
    def link(self) -> Link:
        return Link(self.method, self.slope, self.intercept, self.covariance, self.anchors)


def link_fields(link: Link) -> dict[str, Any]:
    return {name: value for name, value in asdict(link).items() if name != "notes"}


def link_summary(stored: Mapping[str, Any]) -> dict[str, Any]:
    """What commands print of a stored link."""
    link = Link(stored["method"], stored["slope"], stored["intercept"], stored["covariance"])
    errors = {"slope_error": link.slope_error, "intercept_error": link.intercept_error}
    return {key: stored[key] for key in ("method", "slope", "intercept", "anchors")} | errors
