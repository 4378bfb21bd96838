from analysis.equating import pages
from itembank.actors import Permission
from itembank.admin.extensions import register_button, register_page, register_panel
from itembank.models import Form, Run
from itembank.runs.kinds import RunKind, register_kind

register_kind(
    RunKind(
        name="equating",
        title="Equating",
        description="Make a form's conversion table, from its parameters or by equating it to a base form.",
        permission=Permission.ANALYSE,
        runner_path="analysis.equating.runner.EquatingRunner",
        start_form_path="analysis.equating.forms.EquatingForm",
    )
)
register_page("conversion-tables/<int:pk>.<slug:suffix>", pages.download_table, "table_file")
register_button(Form, pages.form_buttons)
register_button(Run, pages.run_buttons)
register_panel(Form, pages.tables_panel)
