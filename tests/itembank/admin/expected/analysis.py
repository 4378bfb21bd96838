"""Calibration, linking, equating, scoring, forms and pools."""

from analysis.equating.report import HEADINGS
from itembank.models import ConversionTable
from tests.itembank.admin.expected.core import a_run, records
from tests.itembank.admin.table import ANALYSTS, BUILDERS, SEE_CANDIDATES, VIEWERS, Expect, marked, needs_a_run


def add_rows(bank):
    run, revision = bank.runs.get(**a_run(bank)), bank.items.earliest("pk").live
    equating = bank.runs.create(kind="equating", result={"method": "linear", "base": marked(bank), "raw_cut": 1})
    rows = [dict.fromkeys(HEADINGS, 1)]
    ConversionTable.objects.create(form=bank.forms.earliest("pk"), number=1, run=equating, rows=rows)
    blueprint = bank.blueprints.create(code=marked(bank), rows=[])
    blueprint.writing_needs.create(
        run=run, content=marked(bank), min_difficulty=0, max_difficulty=1, needed=1, to_write=2
    )
    details = {"flags": [marked(bank)], "flag_kinds": ["key"], "measure": "score", "options": []}
    revision.statistics.create(
        run=run, administration=bank.administrations.earliest("pk"), responses=2, details=details
    )


ANALYSES = [
    "item_analysis",
    "model_comparison",
    "calibration",
    "joint_link",
    "drift",
    "scoring",
    "standard",
    "equating",
]
FORM_WORK = ["publish_form", "discard_form", "form_booklet", "form_key", "new_form", "copy_form"]
PAGES = {
    **records(VIEWERS, "blueprint", "writingneed"),
    **dict.fromkeys(["correct_key", "import_parameters"], Expect(ANALYSTS)),
    **dict.fromkeys(["export_parameters", "scale_history", "table_file", "blueprint_file"], Expect(VIEWERS)),
    **dict.fromkeys([*FORM_WORK, "new_blueprint", "edit_blueprint", "preview_blueprint"], Expect(BUILDERS)),
    **dict.fromkeys(["workbench", "workbench_state", "workbench_candidates"], Expect(BUILDERS)),
    **dict.fromkeys(["link_designs", "form_efficiency"], Expect(VIEWERS)),
    **{f"start_run {kind}": Expect(ANALYSTS) for kind in ANALYSES},
    **{f"start_run {kind}": Expect(BUILDERS) for kind in ("form_assembly", "shortfalls")},
    **dict.fromkeys(["anchors", "anchors_preview", "relink"], needs_a_run()),
    "decide_item": Expect(ANALYSTS, lambda bank: {"pk": bank.items.earliest("pk").live.statistics.get().pk}),
    "score_file": Expect(SEE_CANDIDATES),
}
