from analysis.calibration import pages
from itembank.actors import Permission
from itembank.admin.extensions import register_button, register_page
from itembank.models import Administration, Run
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

register_button(Administration, pages.administration_buttons)
register_button(Run, pages.run_buttons)
register_page("runs/<int:pk>/hold-back/", pages.hold_back_page, "hold_back")
