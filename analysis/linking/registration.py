"""Adds linking to the site. The modules that do the work load on first use, since they bring numba."""

from collections.abc import Callable, Iterator
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.module_loading import import_string

from analysis.irt.linking.methods import GROUP_DESIGNS
from analysis.linking.kinds import DRIFT, JOINT_LINK
from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button, register_button, register_page, register_panel
from itembank.models import Administration, Bank, Item, ParameterVersion, Run, RunStatus
from itembank.runs.kinds import RunKind, register_kind
from itembank.runs.warming import register_warmer


def _later(path: str) -> Callable[..., Any]:
    return lambda *args, **kwargs: import_string(f"analysis.linking.{path}")(*args, **kwargs)


def _run_buttons(request: HttpRequest, run: Run) -> Iterator[Button]:
    if run.kind != "calibration" or run.status != RunStatus.DONE or run.bank.scale_run_id in (None, run.pk):
        return
    if (link := run.result["link"]) and link["method"] not in GROUP_DESIGNS:
        yield Button("Screen anchors", reverse("admin:anchors", args=[run.pk]))
    if Actor.of(request).can(Permission.ANALYSE, run.bank):
        yield Button("Link again", reverse("admin:relink", args=[run.pk]))


def _bank_buttons(request: HttpRequest, bank: Bank) -> Iterator[Button]:
    if bank.scale_run_id:
        yield Button("Scale history", reverse("admin:scale_history", args=[bank.pk]))


def _administration_buttons(request: HttpRequest, administration: Administration) -> Iterator[Button]:
    if administration.bank.scale_run_id:
        yield Button("Linking designs", reverse("admin:link_designs", args=[administration.pk]))


register_kind(
    RunKind(
        name=JOINT_LINK,
        title="Joint link",
        description="Link several calibrations to one scale at once, such as the levels of a vertical scale.",
        permission=Permission.ANALYSE,
        runner_path="analysis.linking.joint.JointLinkRunner",
        start_form_path="analysis.linking.forms.JointLinkForm",
        approval_form_path="analysis.linking.forms.LinkApprovalForm",
    )
)
register_kind(
    RunKind(
        name=DRIFT,
        title="Drift",
        description="Follow each item's difficulty over time, and flag those that no longer match the bank.",
        permission=Permission.ANALYSE,
        runner_path="analysis.linking.drift.runner.DriftRunner",
        start_form_path="analysis.linking.forms.DriftForm",
    )
)
register_warmer("analysis.linking.drift.runner.warm")

register_page("runs/<int:pk>/anchors/", _later("screening_page.anchors_page"), "anchors")
register_page("runs/<int:pk>/anchors/preview/", _later("screening_page.anchors_preview"), "anchors_preview")
register_page("runs/<int:pk>/link/", _later("pages.relink_page"), "relink")
register_page("administrations/<int:pk>/designs/", _later("pages.designs_page"), "link_designs")
register_page("banks/<int:pk>/scale/", _later("pages.history_page"), "scale_history")
register_panel(ParameterVersion, _later("pages.chain_panel"))
register_panel(Item, _later("drift.status.drift_panel"))
register_button(Run, _run_buttons)
register_button(Bank, _bank_buttons)
register_button(Administration, _administration_buttons)
