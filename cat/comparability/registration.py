from cat.comparability import pages
from cat.comparability.settings import KIND
from itembank.actors import Permission
from itembank.admin.extensions import register_button, register_panel
from itembank.models import Exam, Pool
from itembank.runs.kinds import RunKind, register_kind
from itembank.runs.warming import register_warmer

register_kind(
    RunKind(
        name=KIND,
        title="Pool comparability",
        description="Simulate an exam's pools, and decide whether their scores and decisions are comparable.",
        permission=Permission.ANALYSE,
        runner_path="cat.comparability.runner.StudyRunner",
        start_form_path="cat.comparability.forms.StudyForm",
    )
)
register_button(Exam, pages.exam_buttons)
register_button(Pool, pages.pool_buttons)
register_panel(Exam, pages.studies_panel)
register_warmer("cat.comparability.warming.warm")
