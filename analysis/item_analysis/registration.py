from analysis.item_analysis import pages, panels
from analysis.item_analysis.settings import ANALYSIS_KIND, COMPARISON_KIND
from itembank.actors import Permission
from itembank.admin.extensions import register_button, register_page, register_panel
from itembank.models import Administration, Item
from itembank.runs.kinds import RunKind, register_kind
from itembank.runs.warming import register_warmer

register_kind(
    RunKind(
        name=ANALYSIS_KIND,
        title="Item analysis",
        description="Check keys, classical statistics, fit and DIF, and list the items that need a look.",
        permission=Permission.ANALYSE,
        runner_path="analysis.item_analysis.runner.AnalysisRunner",
        start_form_path="analysis.item_analysis.forms.AnalysisForm",
    )
)
register_kind(
    RunKind(
        name=COMPARISON_KIND,
        title="Model comparison",
        description="Fit several response models, and compare their likelihoods, residuals and invariance.",
        permission=Permission.ANALYSE,
        runner_path="analysis.item_analysis.comparison.ComparisonRunner",
        start_form_path="analysis.item_analysis.forms.ComparisonForm",
    )
)
register_warmer("analysis.item_analysis.warming.warm")

register_panel(Administration, panels.administration_panel)
register_button(Administration, panels.administration_buttons)
register_panel(Item, panels.item_panel)
register_button(Item, panels.item_buttons)
register_page("revisions/<int:pk>/correct-key/", pages.correct_key_page, "correct_key")
register_page("statistics/<int:pk>/decide/", pages.decision_page, "decide_item")
