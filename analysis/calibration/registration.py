from itembank.actors import Permission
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
        approval_form_path="analysis.calibration.forms.CalibrationApprovalForm",
    )
)
register_warmer("analysis.calibration.warming.warm")
