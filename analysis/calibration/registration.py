from collections.abc import Iterable

from django.http import HttpRequest

from itembank.actors import Permission
from itembank.admin.extensions import Button, register_button
from itembank.admin.pages import start_buttons
from itembank.models import Administration
from itembank.runs.kinds import RunKind, register_kind
from itembank.runs.warming import register_warmer

register_kind(
    RunKind(
        name="calibration",
        title="Calibration",
        description="Estimate item parameters from responses, and link them to the bank's scale.",
        permission=Permission.ANALYSE,
        runner_path="analysis.calibration.runner.CalibrationRunner",
        start_form_path="analysis.calibration.forms.CalibrationForm",
        approval_form_path="analysis.linking.forms.LinkApprovalForm",
    )
)
register_warmer("analysis.calibration.warming.warm")


def _calibrate_button(request: HttpRequest, administration: Administration) -> Iterable[Button]:
    return start_buttons(request, administration.bank, "calibration", "Calibrate", administrations=administration.code)


register_button(Administration, _calibrate_button)
