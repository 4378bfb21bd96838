"""The runs that have carried a bank's scale from its first parameters to today."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Exists, Max, OuterRef

from analysis.irt.linking.history import Path, Standing, Step, trace_scale
from analysis.irt.linking.transformation import Link
from analysis.linking.record import LinkRecord, PathRecord
from analysis.linking.scale import cut_score, require_scale
from itembank.actors import Actor, Permission
from itembank.models import Bank, ParameterVersion

_LINK_KEYS = ("method", "slope", "intercept", "covariance", "anchors")


@dataclass(frozen=True)
class Stage:
    """A run that gave parameters. One with no link either defines the scale or was imported as being on it."""

    run: int
    kind: str
    subject: str
    day: date
    link: Link | None
    paths: list[PathRecord]
    flagged: list[str]
    mean_ability: float | None

    @property
    def step(self) -> Step:
        return _step(self.run, self.link, self.paths)


@dataclass(frozen=True)
class History:
    """Errors are taken at `theta`: the cut score, or 0 if the bank has none."""

    bank: Bank
    theta: float
    stages: list[Stage]
    standings: list[Standing]

    def __iter__(self) -> Iterator[tuple[Stage, Standing]]:
        return zip(self.stages, self.standings, strict=True)


def scale_history(actor: Actor, bank: Bank) -> History:
    actor.require(Permission.VIEW, bank)
    require_scale(bank)
    return _traced(bank, _stages(bank))


def chain_of(actor: Actor, version: ParameterVersion) -> History:
    """The part of the history that leads to this version's run, ending with that run."""
    bank = version.revision.item.bank
    actor.require(Permission.VIEW, bank)
    wanted, chain = {version.run_id}, []
    for stage in reversed(_stages(bank, also=version.run_id)):
        if stage.run in wanted:
            chain.append(stage)
            wanted |= {path.origin for path in stage.paths}
    return _traced(bank, chain[::-1])


def path_warnings(bank: Bank, record: LinkRecord) -> Iterator[str]:
    if sum(path.link is not None for path in record.paths) < 2:
        return
    steps = [*(stage.step for stage in _stages(bank)), _step(None, record.link, record.paths)]
    found = trace_scale(steps, record.cut or 0.0)[-1].disagreement
    if found and found.matters:
        one, other = found.origins
        yield f"The anchors from run {one} and those from run {other} put the cut {found.gap:.2f} apart."


def _traced(bank: Bank, stages: list[Stage]) -> History:
    theta = cut_score(bank) or 0.0
    return History(bank, theta, stages, trace_scale([stage.step for stage in stages], theta))


def _step(key: int | None, link: Link | None, paths: Sequence[PathRecord]) -> Step:
    return Step(key, link, [Path(path.origin, path.anchors, path.link) for path in paths])


def _stages(bank: Bank, also: int | None = None) -> list[Stage]:
    """The approved runs in order of approval, then the run `also` if it is not approved."""
    runs = bank.runs.filter(Exists(ParameterVersion.objects.filter(run=OuterRef("pk"))))
    runs = runs.exclude(approved_at=None) | runs.filter(pk__in=[pk for pk in (bank.scale_run_id, also) if pk])
    held = dict(runs.values("pk").annotate(day=Max("administrations__held_on")).values_list("pk", "day"))
    rows = runs.values(
        *("pk", "kind", "subject", "created_at", "approved_at", "result__fit__groups"),
        *(f"result__link__{key}" for key in (*_LINK_KEYS, "paths", "flagged")),
    )

    def order(row: dict[str, Any]) -> tuple[Any, ...]:
        return row["pk"] != bank.scale_run_id, row["approved_at"] is None, row["approved_at"], row["pk"]

    return [_stage(row, held[row["pk"]]) for row in sorted(rows, key=order)]


def _stage(row: dict[str, Any], held_on: date | None) -> Stage:
    stored = {key.removeprefix("result__link__"): value for key, value in row.items()}
    link = Link(*(stored[key] for key in _LINK_KEYS)) if stored["method"] else None
    mean = None
    if groups := row["result__fit__groups"]:
        mean = sum(each["mean"] * each["candidates"] for each in groups) / sum(each["candidates"] for each in groups)
        mean = link.slope * mean + link.intercept if link else mean
    return Stage(
        run=row["pk"],
        kind=row["kind"],
        subject=row["subject"],
        day=held_on or row["created_at"].date(),
        link=link,
        paths=[PathRecord(**path) for path in stored["paths"] or []],
        flagged=stored["flagged"] or [],
        mean_ability=mean,
    )
