"""Finds a pool's Sympson-Hetter parameters, which approval stores as a version."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from cat import engine
from cat.engine.exposure import Exposure
from cat.pools.loading import pool_standing
from cat.pools.rules import exam_rules
from cat.studies import comparison
from cat.studies.basis import Basis, PoolRunner
from cat.studies.settings import ExposureSettings
from itembank.actors import Actor
from itembank.errors import Refusal
from itembank.models import Pool, Run
from itembank.reports.description import Block, Chart, Column, Guide, Report, Section, Series, Table, Text
from itembank.runs.kinds import Job, Outcome

_RANKS_DRAWN = 200
_SIDES = {"before": "No control", "after": "With control"}
_FIGURES = {
    "highest": Column("Highest exposure"),
    "unused": Column("Never given"),
    "length": Column("Mean length", 1),
    "error": Column("Root mean squared error"),
}


class ExposureRunner(PoolRunner[ExposureSettings]):
    settings_class = ExposureSettings

    def check(self, job: Job[ExposureSettings], basis: Basis) -> str:
        if basis.rules.exposure is None:
            raise Refusal(
                f"{basis.pool.exam} has no exposure control. Add exposure = {{ max_rate = 0.2 }} to its rules."
            )
        return f"at {basis.rules.exposure.max_rate:g}"

    def compute(self, job: Job[ExposureSettings]) -> Outcome:
        basis = Basis.of(job)
        pool = basis.uncontrolled()
        found = engine.find_admission(pool, **basis.options(job))
        chances = zip(pool.items.codes, found.admission.T.tolist(), strict=True)
        return basis.outcome(
            {
                "admission": {code: by_band for code, by_band in chances if min(by_band) < 1},
                "held": found.is_held,
                "simulees": found.simulees,
                "highest_by_round": found.highest_by_round,
                "before": _describe(found.before, pool),
                "after": _describe(found.after, pool),
            }
        )

    def approve(self, actor: Actor, run: Run, choices: Mapping[str, Any]) -> Run:
        pool = Pool.objects.get(exam=run.exam, code=run.result["pool"])
        if not run.result["held"]:
            raise Refusal(f"{run} did not hold exposure to its limit. Raise the limit, or use a larger pool.")
        if pool_standing(pool, exam_rules(pool.exam)).evidence_hash != run.result["evidence_hash"]:
            raise Refusal(f"The rules, items or exposure parameters of {pool} have changed since {run}. Run it again.")
        control, number = run.result["rules"]["exposure"], pool.exposure_versions.count() + 1
        pool.exposure_versions.create(number=number, run=run, control=control, admission=run.result["admission"])
        return run

    def report(self, run: Run) -> Report:
        result, control = run.result, run.result["rules"]["exposure"]
        before, after = (max(result[side]["highest"]) for side in _SIDES)
        text = (
            f"Holding back {len(result['admission']):,} items takes the highest exposure from {before:.3f} to "
            f"{after:.3f} on fresh simulees. "
            f"The limit of {control['max_rate']:g} is {'held' if result['held'] else 'not held'}."
        )
        bands, limit = _band_names(control["bands"]), [Guide("y", control["max_rate"], "Limit")]
        rows = [
            [band, title, *(result[side][key][number] for key in _FIGURES)]
            for number, band in enumerate(bands)
            for side, title in _SIDES.items()
        ]
        blocks: list[Block] = [Table("", ["True ability", "", *_FIGURES.values()], rows)]
        for number, band in enumerate(bands):
            series = [
                Series(title, result[side]["ranks"], result[side]["rates"][number]) for side, title in _SIDES.items()
            ]
            blocks.append(Chart(f"Exposure: {band.lower()}", "Items, from the most exposed", "Exposure", series, limit))
        rounds = result["highest_by_round"]
        search = Series("Highest exposure", np.arange(1, len(rounds) + 1), rounds, "line-points")
        blocks.append(Chart("The search", "Round", "Highest exposure", [search], limit))
        sections = [Section("Exposure", blocks), comparison.method(run, ("Simulees in each band", result["simulees"]))]
        title = f"Exposure control ({run.exam}, pool {result['pool']})"
        return Report(title, Text(text, "good" if result["held"] else "bad"), sections)

    def summary(self, run: Run) -> dict[str, Any]:
        result = run.result
        sides = {side: {key: result[side][key] for key in _FIGURES} for side in _SIDES}
        return {"held": result["held"], "items_held_back": len(result["admission"]), **sides}


def _describe(found: Exposure, pool: engine.Pool) -> dict[str, Any]:
    """Each figure has a value for each band."""
    rates = -np.sort(-found.rates[:, pool.in_use], axis=1)
    ranks = np.unique(np.linspace(0, rates.shape[1] - 1, _RANKS_DRAWN).astype(int))
    return {
        "highest": rates[:, 0],
        "unused": (rates == 0).sum(axis=1),
        "length": found.length,
        "error": found.error,
        "ranks": ranks + 1,
        "rates": rates[:, ranks],
    }


def _band_names(edges: list[float]) -> list[str]:
    if not edges:
        return ["All"]
    return [
        f"Under {edges[0]:g}",
        *(f"{low:g} to {high:g}" for low, high in pairwise(edges)),
        f"{edges[-1]:g} and over",
    ]
