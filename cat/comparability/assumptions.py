"""What a study takes on trust: the population, and that the pools' parameters are true."""

from typing import Any

from django.db.models import Count, Exists, OuterRef, Q

from analysis.linking.drift.report import ranked_tracks
from cat import engine
from cat.engine.rules import Rules
from cat.pools.loading import pool_standing
from cat.pools.rules import exam_rules
from itembank.models import Bank, Exam, ItemRole, ParameterStatus, Pool, Result, Run, RunStatus, SittingStatus

# Fewer estimates than this describe the population worse than the rules do.
MIN_SITTINGS = 100


def population_weights(exam: Exam, rules: Rules) -> tuple["engine.Weights", int]:
    """The weights, and the number of the exam's sittings that they come from (0 for the rules' population)."""
    rescored = Result.objects.filter(sitting=OuterRef("sitting"), pk__gt=OuterRef("pk"))
    results = Result.objects.filter(
        ~Exists(rescored), sitting__administration__exam=exam, sitting__status=SittingStatus.FINISHED
    )
    estimates = list(results.filter(theta__range=(-100, 100)).values_list("theta", flat=True))
    if len(estimates) < MIN_SITTINGS:
        return engine.Weights.from_rules(rules), 0
    return engine.Weights.from_estimates(rules, estimates), len(estimates)


def parameter_sources(pool: Pool) -> list[dict[str, Any]]:
    """Each run that gave parameters to the pool's scored items, with how it was linked."""
    groups = pool.entries.exclude(role=ItemRole.PRETEST).order_by("parameters__run").values_list("parameters__run")
    counts = groups.annotate(Count("pk"), superseded=Count("pk", ~Q(parameters__status=ParameterStatus.CURRENT)))
    links = Run.objects.filter(pk__in=groups).values_list("pk", "kind", "result__link__method", "result__link__flagged")
    runs = {pk: {"kind": kind, "link": method, "flagged": len(flagged or ())} for pk, kind, method, flagged in links}
    return [{"run": run, "items": items, "superseded": superseded, **runs[run]} for run, items, superseded in counts]


def latest_drift(bank: Bank) -> tuple[int | None, set[str]]:
    """The bank's last drift run, if any, and the items that it flagged."""
    run = bank.runs.filter(kind="drift", status=RunStatus.DONE).order_by("pk").last()
    return (run.pk, {track.item for track in ranked_tracks(run) if track.flag}) if run else (None, set())


def stale_pools(run: Run) -> list[str]:
    """The pools of a finished study whose evidence no longer holds."""
    exam = Exam.objects.select_related("bank").get(runs=run)
    rules, studied = exam_rules(exam), {pool["name"]: pool["evidence_hash"] for pool in run.result["pools"]}
    pools = exam.pools.filter(code__in=studied).order_by("pk")
    return [pool.code for pool in pools if pool_standing(pool, rules).evidence_hash != studied[pool.code]]
