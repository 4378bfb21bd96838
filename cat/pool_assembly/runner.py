"""Chooses the items of new pools, and freezes them."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from analysis import assembly, irt
from analysis.assembly.pools import CLOSE
from analysis.forms.settings import free_codes
from analysis.forms.stock import Stock, load_stock
from analysis.loading.parameters import load_frozen
from analysis.loading.responses import load_responses
from cat.engine.limits import is_suited
from cat.pool_assembly.report import pools_report
from cat.pool_assembly.settings import PoolSettings
from cat.pools.actions import freeze_pool
from cat.pools.rules import exam_rules
from itembank.errors import Refusal, name_some
from itembank.models import Exam, ItemRole, Pool, PoolEntry, Run
from itembank.plain import content_hash
from itembank.reports.description import Report
from itembank.runs.kinds import Job, Outcome, Runner, Scope


class PoolAssemblyRunner(Runner[PoolSettings]):
    settings_class = PoolSettings

    def scope(self, job: Job[PoolSettings]) -> Scope:
        settings = job.settings
        exam, _ = _subjects(job)
        for code in settings.avoid:
            job.actor.find(exam.pools.all(), code=code)
        known = set(job.bank.items.filter(code__in=settings.leave_out).values_list("code", flat=True))
        if unknown := [code for code in settings.leave_out if code not in known]:
            raise Refusal(f"These items to leave out are not in {job.bank}: {name_some(unknown)}.")
        if settings.size and settings.size < (longest := exam_rules(exam).max_items):
            raise Refusal(f"A test of {exam} can take {longest:,} items, so a pool of {settings.size:,} would run out.")
        return Scope(exam.code, exam=exam)

    def compute(self, job: Job[PoolSettings]) -> Outcome:
        settings = job.settings
        exam, original = _subjects(job)
        job.progress(0, "Loading the bank")
        roles = dict(original.entries.values_list("revision__item__code", "role")) if original else {}
        stock = load_stock(job.bank, also=roles.keys())
        left_out = _left_out(settings, exam, stock)
        if original:
            uncalibrated = [item for item in load_frozen(original).items if item.code not in stock.items]
            left_out["no longer usable"] = stock.unusable | {item.code for item in uncalibrated}
            stock = replace(stock, items=irt.Items([*stock.items, *uncalibrated]))
        notes = [f"Left out, as {why}: {name_some(sorted(codes))}." for why, codes in left_out.items() if codes]
        barred = set().union(*left_out.values())
        job.progress(0.3, "Matching the pools")
        try:
            made = _assemble(settings, exam, stock, [c for c in roles if roles[c] != ItemRole.PRETEST], barred)
        except Refusal as refusal:
            raise Refusal(" ".join([refusal.message, *notes])) from None
        names = free_codes(settings.name, set(exam.pools.values_list("code", flat=True)), len(made.pools))
        pretest = [code for code in roles if roles[code] == ItemRole.PRETEST and settings.repair]
        pretest = [code for code in pretest if code not in stock.unusable and code not in made.pools[0]]

        def store(run: Run) -> None:
            for name, items in zip(names, made.pools, strict=True):
                freeze_pool(job.actor, exam, name, items, pretest=pretest, run=run, reason=settings.reason)

        job.progress(0.8, "Freezing the pools")
        result = asdict(made) | {"names": names, "original": original and original.code, "gaps": made.gaps}
        result["kept"] = len(roles.keys() & set(made.pools[0]))
        warnings = notes + made.warnings + _unmatched_areas(made) + _shared_with_live(settings, exam, made)
        return Outcome(
            result, content_hash(stock.input_hash, sorted(barred), exam_rules(exam).content), warnings, store
        )

    def report(self, run: Run) -> Report:
        return pools_report(run)

    def summary(self, run: Run) -> dict[str, Any]:
        pools = zip(run.result["names"], run.result["pools"], strict=True)
        return {
            "pools": [{"name": name, "items": items} for name, items in pools],
            "largest_gap": max(run.result["gaps"]),
        }


def _subjects(job: Job[PoolSettings]) -> tuple[Exam, Pool | None]:
    exam = job.actor.find(job.bank.exams.all(), code=job.settings.exam)
    original = job.settings.match or job.settings.repair
    return exam, job.actor.find(exam.pools.all(), code=original) if original else None


def _assemble(
    settings: PoolSettings, exam: Exam, stock: Stock, original: list[str], barred: set[str]
) -> assembly.ParallelPools:
    catalogue = stock.catalogue()
    common: dict[str, Any] = {"shares": exam_rules(exam).content, "leave_out": barred, "seed": settings.seed}
    if settings.size:
        return assembly.assemble_pools(
            catalogue, count=settings.count, size=settings.size, overlap=settings.overlap, **common
        )
    if settings.match:
        return assembly.match_pool(catalogue, original, overlap=settings.overlap, **common)
    return assembly.repair_pool(catalogue, original, barred.intersection(original), **common)


def _left_out(settings: PoolSettings, exam: Exam, stock: Stock) -> dict[str, set[str]]:
    """Items that no new pool may hold, by the reason."""
    avoided = PoolEntry.objects.filter(pool__exam=exam, pool__code__in=settings.avoid)
    unsuited = (item for item in stock.items if not is_suited(item))
    return {
        "asked": {*settings.leave_out, *avoided.values_list("revision__item__code", flat=True)},
        "overexposed": _overexposed(exam, settings.max_exposure) if settings.max_exposure else set(),
        "adaptive pools cannot take their model or slope": {item.code for item in unsuited},
        "they have too few responses and no reason was given": set() if settings.reason.strip() else stock.unstable,
    }


def _overexposed(exam: Exam, rate: float) -> set[str]:
    latest = exam.administrations.filter(sittings__isnull=False).order_by("held_on", "pk").last()
    if latest is None:
        raise Refusal(f"{exam} has no sittings yet, so no item's exposure is known.")
    responses = load_responses([latest])
    seen = np.bincount(responses.presented.items, minlength=len(responses.codes))
    return {
        code for code, times in zip(responses.codes, seen, strict=True) if times > rate * len(responses.sitting_ids)
    }


def _unmatched_areas(made: assembly.ParallelPools) -> list[str]:
    areas = [
        f"{area or 'No content code'} ({gap:.1%}, with as few as {fewest:,} in a pool)"
        for area, gap, fewest in zip(made.areas, made.gaps, made.counts.min(axis=0), strict=True)
        if gap > CLOSE
    ]
    return [f"The pools' information differs by over {CLOSE:.0%} in: {name_some(areas)}."] if areas else []


def _shared_with_live(settings: PoolSettings, exam: Exam, made: assembly.ParallelPools) -> list[str]:
    live = exam.pools.filter(is_active=True).exclude(code__in=[settings.match, settings.repair]).first()
    held = set(live.entries.values_list("revision__item__code", flat=True)) if live else set()
    shared = len(held.intersection(code for pool in made.pools for code in pool))
    return (
        [f"{shared:,} of these items are in the active pool {live}. Avoid that pool to share none."] if shared else []
    )
