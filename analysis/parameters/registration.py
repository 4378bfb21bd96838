from analysis.parameters import pages
from analysis.parameters.settings import KIND
from itembank.actors import Permission
from itembank.admin.extensions import register_button, register_page
from itembank.models import Bank
from itembank.runs.kinds import RunKind, register_kind

register_kind(
    RunKind(
        name=KIND,
        title="Parameter import",
        description="Bring in parameters that were estimated elsewhere.",
        permission=Permission.IMPORT_DATA,
        runner_path="analysis.parameters.runner.ParameterImportRunner",
    )
)
register_page("banks/<slug:code>/import/parameters/", pages.import_page, "import_parameters")
register_page("banks/<slug:code>/export/parameters/", pages.export_page, "export_parameters")
register_button(Bank, pages.bank_buttons)
