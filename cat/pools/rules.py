from django.utils import timezone

from cat.engine.rules import Rules
from itembank.models import Exam
from itembank.models.exams import standard_in_force


def exam_rules(exam: Exam) -> Rules:
    """The exam's latest rules, with the cut of the passing standard that is in force today."""
    standard = standard_in_force(exam.bank, exam, timezone.localdate())
    return Rules.from_mapping(exam.current_rules().rules | ({"cut": standard.cut} if standard else {}))
