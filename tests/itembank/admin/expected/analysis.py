"""Calibration, linking, equating, scoring, forms and pools."""

from itembank.models import ConversionTable
from tests.itembank.admin.expected.core import a_run, records
from tests.itembank.admin.table import ANALYSTS, BUILDERS, SEE_CANDIDATES, VIEWERS, Expect, marked


def add_rows(bank):
    run, revision = bank.runs.get(**a_run(bank)), bank.items.earliest("pk").live
    ConversionTable.objects.create(form=bank.forms.earliest("pk"), number=1, run=run, rows=[])
    blueprint = bank.blueprints.create(code=marked(bank), rows=[])


PAGES = {
    **records(VIEWERS, "blueprint", "writingneed"),
    **dict.fromkeys(["correct_key", "import_parameters"], Expect(ANALYSTS)),
    **dict.fromkeys(["export_parameters", "scale_history", "table_file", "blueprint_file"], Expect(VIEWERS)),
    **dict.fromkeys(["new_form", "copy_form", "create_exam", "exam_rules", "import_pool"], Expect(BUILDERS)),
    "score_file": Expect(SEE_CANDIDATES),
}
