from analysis.scoring import pages
from itembank.actors import Permission
from itembank.admin.extensions import register_button, register_page, register_panel
from itembank.models import Administration, Bank, Exam, Form, Run, Sitting
from itembank.runs.kinds import RunKind, register_kind
from itembank.runs.warming import register_warmer

register_kind(
    RunKind(
        name="scoring",
        title="Scoring",
        description="Give each sitting of an administration a score and, on a fixed form, a decision.",
        permission=Permission.ANALYSE,
        runner_path="analysis.scoring.runner.ScoringRunner",
        start_form_path="analysis.scoring.forms.ScoringForm",
    )
)
register_kind(
    RunKind(
        name="standard",
        title="Standard setting",
        description="Carry Angoff or bookmark ratings onto the bank's scale, and propose a passing standard.",
        permission=Permission.ANALYSE,
        runner_path="analysis.scoring.standard_runner.StandardRunner",
        start_form_path="analysis.scoring.forms.StandardForm",
    )
)
register_warmer("analysis.scoring.warming.warm")

register_page("administrations/<int:pk>/scores.<slug:suffix>", pages.download_scores, "score_file")
register_page("forms/<int:pk>/booklet.csv", pages.download_booklet, "ordered_booklet")
register_button(Administration, pages.administration_buttons)
register_button(Run, pages.run_buttons)
register_button(Form, pages.form_buttons)
register_button(Exam, pages.exam_buttons)
register_panel(Sitting, pages.results_panel)
register_panel(Bank, pages.standards_panel)
register_panel(Exam, pages.standards_panel)
