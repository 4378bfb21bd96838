from cat.comparability.settings import KIND
from itembank.actors import Permission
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
register_warmer("cat.comparability.warming.warm")
