"""A bank's health: its pipeline, its coverage of what its tests need, and its open flags."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, Q

from itembank.models import Bank, ExamRules, ItemStatistics, ItemStatus
from itembank.models.assignments import Assignment
from itembank.models.content import content_paths
from itembank.models.items import USABLE_STATUSES
from itembank.review.assignments import with_progress

# Each content code's id, with the codes from the root down to it.
Paths = Mapping[int | None, list[str]]
RECENT_ANALYSES = 10


@dataclass(frozen=True)
class Target:
    """Part of a test's plan: the content that meets it, and the least share or count of a test that it takes."""

    name: str
    content: Collection[int | None]
    share: float | None
    count: float | None


@dataclass(frozen=True)
class Coverage:
    target: Target
    usable: int
    share_of_bank: float
    coming: int
    assigned: int

    @property
    def tests(self) -> float | None:
        """How many tests with no item in common the usable items could fill."""
        return self.usable / self.target.count if self.target.count else None


Plans = Iterable[tuple[str, list[Target]]]


def _exam_plans(bank: Bank, paths: Paths) -> Plans:
    versions = ExamRules.objects.filter(exam__bank=bank)
    newest = versions.values("exam").annotate(newest=Max("pk")).values("newest")
    for code, rules in versions.filter(pk__in=newest).order_by("exam__code").values_list("exam__code", "rules"):
        targets = [
            Target(area, [pk for pk, path in paths.items() if area in path], share, share * rules["max_items"])
            for area, share in (rules.get("content") or {}).items()
        ]
        yield f"exam {code}", targets


# The app that reads blueprints adds them.
PLAN_SOURCES: list[Callable[[Bank, Paths], Plans]] = [_exam_plans]


class Stock:
    """A bank's items, counted by content and status."""

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        self.counts = list(bank.items.values_list("content", "status").annotate(count=Count("*")))
        blocked = bank.items.exclude(blocked_reason="").filter(status__in=USABLE_STATUSES)
        self.blocked: Counter[int | None] = Counter(blocked.values_list("content", flat=True))

    def by_content(self, *statuses: str) -> Counter[int | None]:
        totals: Counter[int | None] = Counter()
        for content, status, count in self.counts:
            totals[content] += count * (status in statuses)
        return totals

    def coverage(self) -> Iterator[tuple[str, list[Coverage]]]:
        usable = self.by_content(*USABLE_STATUSES) - self.blocked
        coming, paths = self.by_content(ItemStatus.DRAFT, ItemStatus.REVIEW), content_paths(self.bank)
        assigned: Counter[int | None] = Counter()
        for each in with_progress(Assignment.objects.filter(bank=self.bank, is_open=True)):
            assigned[each.content_id] += max(0, each.count - each.approved - each.in_review - each.drafts)

        def covered(target: Target) -> Coverage:
            held, *others = (sum(counts[pk] for pk in target.content) for counts in (usable, coming, assigned))
            return Coverage(target, held, held / (usable.total() or 1), *others)

        for source in PLAN_SOURCES:
            yield from ((name, list(map(covered, targets))) for name, targets in source(self.bank, paths) if targets)


def open_flags(bank: Bank) -> list[Mapping[str, Any]]:
    """For the newest analysis of each recent administration, how many flagged items await a decision."""
    analyses = bank.runs.filter(Exists(ItemStatistics.objects.filter(run=OuterRef("pk"))))
    newest = analyses.values("administrations").annotate(run=Max("pk")).order_by("-run")
    runs = [each["run"] for each in newest[:RECENT_ANALYSES]]
    flagged = ItemStatistics.objects.filter(~Q(flags=[]), run__in=runs, decision="")
    return list(flagged.values("run", "administration__code").annotate(count=Count("*")).order_by("-run"))
