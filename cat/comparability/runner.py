"""Studies stored pools, and keeps what the report and the verdict's later users need."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from analysis.linking.status import link_status
from cat import engine
from cat.comparability.assumptions import parameter_sources, population_weights
from cat.comparability.report import study_report
from cat.comparability.settings import StudySettings
from cat.engine.limits import MAX_POOLS
from cat.pools.loading import load_pool, pool_standing
from cat.pools.rules import exam_rules
from itembank.errors import Refusal
from itembank.models import Exam, Pool, Run
from itembank.plain import content_hash
from itembank.reports.description import Report
from itembank.runs.kinds import Job, Outcome, Runner, Scope

MOST_EXPOSED = 10
UNUSED_LISTED = 500
_NOTABLE_SHARE_BEYOND_GRID = 0.05
_NOTABLE_EXCESS = 1.1


class StudyRunner(Runner[StudySettings]):
    settings_class = StudySettings

    def scope(self, job: Job[StudySettings]) -> Scope:
        exam, pools = _find_pools(job)
        # A standard approved since the rules were written may have moved the cut out of their range.
        exam_rules(exam)
        return Scope(f"{exam}: {', '.join(pool.code for pool in pools)}", exam=exam)

    def compute(self, job: Job[StudySettings]) -> Outcome:
        job.progress(0, "Loading the pools")
        exam, pools = _find_pools(job)
        version, rules = exam.current_rules().number, exam_rules(exam)
        weights, sittings = population_weights(exam, rules)
        standings = {pool.code: pool_standing(pool, rules) for pool in pools}
        packed = {pool.code: load_pool(pool, rules, standings[pool.code]) for pool in pools}
        study = engine.compare_pools(
            packed,
            weights=weights,
            replications=job.settings.replications,
            seed=job.settings.seed,
            progress=job.progress,
        )
        status = link_status(job.bank, {code for pool in packed.values() for code in pool.codes_in_use})
        result = {**asdict(study), "rules_version": version, "sittings": sittings, "link_status": status}
        result["judged_range"] = weights.theta[weights.central][[0, -1]]
        for pool, found in zip(pools, result["pools"], strict=True):
            standing = standings[pool.code]
            found["exposure"] = _take_exposure(found, packed[pool.code])
            found["evidence_hash"], found["withdrawn"] = standing.evidence_hash, standing.withdrawn
            found["outside_blueprint"] = packed[pool.code].outside_blueprint
            found["sources"] = parameter_sources(pool)
        evidence = {name: standing.evidence_hash for name, standing in standings.items()}
        return Outcome(result, content_hash(evidence, weights.empirical), list(_warnings(result)))

    def report(self, run: Run) -> Report:
        return study_report(run)

    def summary(self, run: Run) -> dict[str, Any]:
        result = run.result
        failed = [check["criterion"] for check in result["checks"] if check["verdict"] == "not comparable"]
        return {
            **{key: result[key] for key in ("verdict", "tests", "checks", "weights")},
            "failed_criteria": list(dict.fromkeys(failed)),
            "tolerances": result["rules"]["tolerances"],
            "pools": {pool["name"]: _pool_summary(pool) for pool in result["pools"]},
        }


def _find_pools(job: Job[StudySettings]) -> tuple[Exam, list[Pool]]:
    exam = job.actor.find(job.bank.exams.all(), code=job.settings.exam)
    frozen = exam.pools.exclude(frozen_at=None).order_by("pk")
    pools = [job.actor.find(frozen, code=code) for code in dict.fromkeys(job.settings.pools)] or list(frozen)
    if not pools:
        raise Refusal(f"{exam} has no pools yet. Import or assemble one first.")
    if len(pools) > MAX_POOLS:
        raise Refusal(f"{exam} has {len(pools)} pools, and a study takes up to {MAX_POOLS}. Name the ones to compare.")
    return exam, pools


def _take_exposure(found: dict[str, Any], pool: engine.Pool) -> dict[str, Any]:
    """Replace the rate of every item, which would make the stored run large, with a summary."""
    rates, _, _ = (found[key].pop("exposure") for key in ("marginal", "normal_marginal", "rerun_marginal"))
    rates, codes = rates[pool.in_use], pool.codes_in_use
    order = np.argsort(-rates, kind="stable")
    ranks = np.unique(np.linspace(0, len(order) - 1, min(len(order), 200)).astype(int))
    return {
        "unused": np.count_nonzero(rates == 0),
        "unused_items": sorted(code for code, rate in zip(codes, rates, strict=True) if rate == 0)[:UNUSED_LISTED],
        "most_exposed": [(codes[item], rates[item]) for item in order[:MOST_EXPOSED]],
        "ranks": ranks + 1,
        "rates": rates[order[ranks]],
    }


def _warnings(result: dict[str, Any]) -> Iterator[str]:
    if (beyond := result["weights"]["beyond_grid"]) > _NOTABLE_SHARE_BEYOND_GRID:
        yield f"{beyond:.0%} of the population lies beyond the simulated abilities. Widen `grid` in the exam's rules."
    for pool in result["pools"]:
        counts = {
            "had been blocked or dropped, and took no part": len(pool["withdrawn"]),
            "had no content area that the rules name, and took no part": pool["outside_blueprint"],
            "had newer parameters approved after it was frozen": sum(s["superseded"] for s in pool["sources"]),
        }
        yield from (f"In {pool['name']}, {count:,} of the items {what}." for what, count in counts.items() if count)
        for name, share in pool["marginal"]["gave_way_share"].items():
            yield f"In {pool['name']}, the {name} gave way in {share:.2%} of tests."
        control, highest = result["rules"].exposure, pool["marginal"]["highest_exposure"]
        if control and highest > control.max_rate * _NOTABLE_EXCESS:
            yield (
                f"In {pool['name']}, an item's exposure is {highest:.3f}, above the limit of {control.max_rate:g}. "
                "Find the pool's exposure parameters again."
            )


def _pool_summary(pool: dict[str, Any]) -> dict[str, Any]:
    def numbers(marginal: dict[str, Any]) -> dict[str, Any]:
        named = {"pass_rate": "overall_pass_rate", "length": "mean_length"}
        return {named.get(key, key): value for key, value in marginal.items() if not isinstance(value, list)}

    return {
        **pool["conditional"],
        **numbers(pool["marginal"]),
        "normal_weights": numbers(pool["normal_marginal"]),
        "items": pool["stock"]["items"],
        "unused_items": pool["exposure"]["unused"],
        "level_shares": pool["marginal"]["level_share"],
        "content_shares": pool["shares"],
        "faults": pool["faults"],
        "evidence_hash": pool["evidence_hash"],
    }
