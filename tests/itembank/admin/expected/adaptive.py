"""Exams, pools, studies and delivery."""

from tests.itembank.admin.table import (
    ANALYSTS,
    BUILDERS,
    MANAGERS,
    NOBODY,
    SEE_CANDIDATES,
    VIEWERS,
    Expect,
    needs_a_run,
)

SITTING_WORK = ["hold_sitting", "lift_hold", "void_sitting", "release_sitting", "add_sitting_time"]
STUDIES = ["design_study", "stress_study", "form_comparison", "post_hoc", "exposure"]
PAGES = {
    **dict.fromkeys(["create_exam", "exam_rules", "import_pool", "start_run pool_assembly"], Expect(BUILDERS)),
    **dict.fromkeys(["open_form", "close_form", "try_form", "try_pool"], Expect(BUILDERS)),
    **dict.fromkeys([*SITTING_WORK, "release_results", "add_time", "start_run comparability"], Expect(ANALYSTS)),
    **dict.fromkeys(["tokens", "create_token", "revoke_token"], Expect(MANAGERS)),
    **{f"start_run {kind}": Expect(ANALYSTS) for kind in STUDIES},
    "trace_test": Expect(VIEWERS),
    "candidate_report": Expect(SEE_CANDIDATES),
    # Only the person who began a trial may play it, and the sample is a candidate's sitting.
    "player": Expect(NOBODY),
    "study_new_pools": needs_a_run(),
}
