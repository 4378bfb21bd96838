"""What a study takes on trust: the population, and that the pools' parameters are true."""

from typing import Any

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q

from cat import engine
from cat.engine.rules import Rules
from cat.pools.loading import pool_standing
from cat.pools.rules import exam_rules
from itembank.errors import Refusal
from itembank.models import Exam, ItemRole, ParameterStatus, Pool, Result, Run, SittingStatus

# Fewer estimates than this describe the population worse than the rules do.
MIN_SITTINGS = 100


def population_weights(exam: Exam, rules: Rules) -> tuple[engine.Weights, int]:
    """The weights, and the number of the exam's sittings that they come from (0 for the rules' population)."""
    rescored = Result.objects.filter(sitting=OuterRef("sitting"), pk__gt=OuterRef("pk"))
    results = Result.objects.filter(
        ~Exists(rescored), sitting__administration__exam=exam, sitting__status=SittingStatus.FINISHED
    )
    estimates = np.array(results.filter(theta__range=(-100, 100)).values_list("theta", flat=True))
    if len(estimates) < MIN_SITTINGS:
        return engine.Weights.from_rules(rules), 0
    return engine.Weights.from_estimates(rules, estimates), len(estimates)


def parameter_sources(pool: Pool) -> list[dict[str, Any]]:
    """Each run that gave parameters to the pool's scored items, with how it was linked."""
    groups = pool.entries.exclude(role=ItemRole.PRETEST).order_by("parameters__run").values_list("parameters__run")
    counts = groups.annotate(Count("pk"), superseded=Count("pk", ~Q(parameters__status=ParameterStatus.CURRENT)))
    runs = Run.objects.filter(pk__in=groups).values_list("pk", "kind", "result__link__method")
    made = {pk: {"kind": kind, "link": method} for pk, kind, method in runs}
    return [{"run": run, "items": items, "superseded": superseded, **made[run]} for run, items, superseded in counts]


def stale_pools(run: Run) -> list[str]:
    """The pools of a finished study whose evidence no longer holds."""
    exam = Exam.objects.select_related("bank").get(runs=run)
    studied = {pool["name"]: pool["evidence_hash"] for pool in run.result["pools"]}
    try:
        rules = exam_rules(exam)
    except Refusal:
        # A new standard has moved the cut out of the rules' range.
        return list(studied)
    pools = exam.pools.filter(code__in=studied).order_by("pk")
    return [pool.code for pool in pools if pool_standing(pool, rules).evidence_hash != studied[pool.code]]
