"""Studies on the pages of exams and pools."""

from collections.abc import Iterator

from django.http import HttpRequest

from cat.comparability.settings import KIND
from cat.comparability.verdict_report import TONES
from itembank.admin.extensions import Button
from itembank.admin.pages import link_to, start_buttons
from itembank.models import Exam, Pool, Run, RunStatus
from itembank.reports.description import Table

_STUDIES_SHOWN = 10


def exam_buttons(request: HttpRequest, exam: Exam) -> list[Button]:
    return start_buttons(request, exam.bank, KIND, "Compare pools", exam=exam.code) if exam.pools.exists() else []


def pool_buttons(request: HttpRequest, pool: Pool) -> list[Button]:
    return exam_buttons(request, pool.exam)


def studies_panel(request: HttpRequest, exam: Exam) -> Iterator[Table]:
    done = exam.runs.filter(kind=KIND, status=RunStatus.DONE).order_by("-pk")[:_STUDIES_SHOWN]
    rows = [
        (link_to(Run(pk=pk)), subject, verdict, f"{started:%Y-%m-%d}")
        for pk, subject, verdict, started in done.values_list("pk", "subject", "result__verdict", "created_at")
    ]
    if rows:
        tones = [TONES[verdict] for _, _, verdict, _ in rows]
        yield Table("Latest comparability studies", ["Study", "Pools", "Verdict", "Date"], rows, tones=tones)
