from functools import partial

from analysis.forms import blueprint_pages, form_pages, workbench
from analysis.forms.coverage_plans import blueprint_plans
from analysis.forms.kinds import FORM_ASSEMBLY, SHORTFALLS
from itembank.actors import Permission
from itembank.admin.extensions import register_button, register_menu, register_page, register_panel
from itembank.models import Form
from itembank.review.health import PLAN_SOURCES
from itembank.runs.kinds import RunKind, register_kind

register_kind(
    RunKind(
        name=FORM_ASSEMBLY,
        title="Form assembly",
        description="Choose the best items that meet a blueprint, for one form or several parallel ones.",
        permission=Permission.ASSEMBLE,
        runner_path="analysis.forms.assembly_run.FormAssemblyRunner",
        start_form_path="analysis.forms.start_forms.AssemblyForm",
    )
)
register_kind(
    RunKind(
        name=SHORTFALLS,
        title="Shortfalls",
        description="Find what the bank lacks for a blueprint and a target, and keep it as writing needs.",
        permission=Permission.ASSEMBLE,
        runner_path="analysis.forms.shortfall_run.ShortfallRunner",
        start_form_path="analysis.forms.start_forms.ShortfallForm",
    )
)

register_menu("Tests", "Blueprints", "itembank_blueprint_changelist", "checklist")
register_menu("Bank", "Writing needs", "itembank_writingneed_changelist", "stylus_note")
register_button(Form, form_pages.form_buttons)
register_panel(Form, form_pages.form_panel)
PLAN_SOURCES.insert(0, blueprint_plans)

register_page("blueprints/new/", blueprint_pages.new_blueprint, "new_blueprint")
register_page("banks/<int:pk>/blueprint/", blueprint_pages.edit_blueprint, "edit_blueprint")
register_page("banks/<int:pk>/blueprint/preview/", blueprint_pages.preview_blueprint, "preview_blueprint")
register_page("blueprints/<int:pk>/table.csv", blueprint_pages.download_blueprint, "blueprint_file")
register_page("blueprints/<int:pk>/new-form/", form_pages.new_form, "new_form")
register_page("forms/<int:pk>/copy/", form_pages.copy_form, "copy_form")
register_page("forms/<int:pk>/publish/", form_pages.publish_form, "publish_form")
register_page("forms/<int:pk>/discard/", form_pages.discard_form, "discard_form")
register_page("forms/<int:pk>/booklet/", partial(form_pages.print_page, document="booklet"), "form_booklet")
register_page("forms/<int:pk>/key/", partial(form_pages.print_page, document="key"), "form_key")
register_page("forms/<int:pk>/efficiency/", form_pages.efficiency_page, "form_efficiency")
register_page("forms/<int:pk>/workbench/", workbench.workbench, "workbench")
register_page("forms/<int:pk>/workbench/state/", workbench.state, "workbench_state")
register_page("forms/<int:pk>/workbench/candidates/", workbench.candidates, "workbench_candidates")
