from cat.studies import pages, settings
from itembank.actors import Permission
from itembank.admin.extensions import register_button, register_page, register_panel
from itembank.models import Exam, Pool
from itembank.runs.kinds import RunKind, register_kind


def _register(name: str, title: str, description: str, runner: str, form: str) -> None:
    paths = f"cat.studies.{runner}", f"cat.studies.forms.{form}"
    register_kind(RunKind(name, title, description, Permission.ANALYSE, *paths))


_register(
    settings.DESIGN,
    "Design study",
    "Simulate a pool under other rules, cuts or sizes, and compare accuracy, length and exposure.",
    "design.DesignRunner",
    "DesignForm",
)
_register(
    settings.STRESS,
    "Stress study",
    "See what happens to pass rates if parameters are wrong, items drift or part of the pool has leaked.",
    "stress.StressRunner",
    "StressForm",
)
_register(
    settings.FORM_COMPARISON,
    "Compare with a form",
    "Compare an adaptive exam with a fixed form, by the criteria for two pools.",
    "form_comparison.FormComparisonRunner",
    "FormComparisonForm",
)
_register(
    settings.POST_HOC,
    "Post-hoc simulation",
    "Replay candidates' real answers to a fixed form under an exam's adaptive rules.",
    "post_hoc.PostHocRunner",
    "PostHocForm",
)
_register(
    settings.EXPOSURE,
    "Exposure parameters",
    "Find the Sympson-Hetter parameters that hold a pool's items to the exam's limit on exposure.",
    "exposure.ExposureRunner",
    "ExposureForm",
)
register_page("pools/<int:pk>/trace/", pages.trace_page, "trace_test")
register_button(Pool, pages.pool_buttons)
register_button(Exam, pages.exam_buttons)
register_panel(Pool, pages.exposure_panel)
