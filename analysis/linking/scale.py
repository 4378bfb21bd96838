"""What the bank already has on its scale."""

import numpy as np
from django.utils import timezone

from analysis.irt.item import UNIT_SLOPE_MODELS
from analysis.irt.items import Items
from analysis.irt.scores import Scores
from analysis.loading.categories import category_scores
from analysis.loading.parameters import Parameters, load_current_for
from analysis.loading.responses import Responses
from itembank.errors import Refusal
from itembank.models import Bank, Exam, Revision
from itembank.models.exams import standard_in_force


def require_scale(bank: Bank) -> None:
    if bank.scale_run_id is None:
        raise Refusal(f"{bank} has no approved parameters, so it has no scale yet.")


def unit_clash(bank: Bank, items: Items) -> str:
    """Why a free calibration cannot be linked to a Rasch scale, if it cannot."""
    if not bank.has_rasch_scale or any(item.model in UNIT_SLOPE_MODELS for item in items):
        return ""
    return (
        f"{bank} has a Rasch scale, on which a link's slope is 1, but this model has a unit of its own. "
        "Calibrate with the Rasch or partial credit model, or with --link fixed-anchor."
    )


def calibrated_responses(responses: Responses) -> tuple[Scores, Parameters, list[Revision]]:
    """The responses to the items that have approved parameters, with each column's parameters and revision."""
    parameters = load_current_for(column.revision for column in responses.columns)
    known = [code in parameters.items for code in responses.codes]
    if not any(known):
        raise Refusal(f"No item in {', '.join(map(str, responses.administrations))} has approved parameters.")
    scores = category_scores(responses, {item.code for item in parameters.items if item.model == "nominal"})
    revisions = [column.revision for column in responses.columns if column.code in parameters.items]
    return scores.keep_items(np.array(known)), parameters, revisions


def cut_score(bank: Bank, exam: Exam | None = None) -> float | None:
    """The standard in force for the exam, or for the bank's forms. Failing those, the newest that the bank has."""
    today = timezone.localdate()
    standard = standard_in_force(bank, exam, today) or bank.standards.order_by("effective_from", "pk").last()
    return standard.cut if standard else None
