from datetime import UTC, datetime

import pytest

from analysis.linking.status import link_status
from itembank.actors import OPERATOR
from itembank.runs.kinds import RUN_KINDS
from itembank.runs.lifecycle import approve_run, run_now
from tests.analysis.linking.programme import administer, calibrate, part


def test_drift_is_followed_through_fixed_forms_and_adaptive_months(scaled, command):
    administer(scaled, "spring", part(0, 25), size=600)
    administer(scaled, "unscaled", part(40, 45), size=20)
    live = administer(
        scaled, "live", part(0, 20), mean=0.7, size=5000, is_adaptive=True, drift={"I0002": -0.9, "I0005": 0.4}
    )
    live.sittings.update(sat_at=datetime(2021, 3, 31, 12, tzinfo=UTC))
    live.sittings.filter(candidate__code__endswith="7").update(sat_at=datetime(2021, 2, 1, 12, tzinfo=UTC))
    assert "not been checked" in link_status(scaled, ["I0002"]).text
    reply = command("drift", scaled)
    assert [period["name"] for period in reply["periods"]] == ["spring", "live 2021-02", "live 2021-03"]
    assert (reply["act"], reply["watch"]) == (["I0002"], ["I0005"])
    assert reply["items"][0]["displacements"] == pytest.approx([0, -0.9, -0.9], abs=0.3)
    assert "unscaled is left out" in reply["warnings"][0]
    assert [link_status(scaled, [code]).tone for code in ("I0001", "I0005", "I0002")] == ["good", "caution", "bad"]


def test_an_anchor_that_was_given_new_values_shows_as_having_moved_earlier(scaled):
    administer(scaled, "spring", part(0, 20))
    administer(scaled, "autumn", part(0, 20), drift={"I0002": -1.0})
    approve_run(OPERATOR, calibrate(scaled, "autumn"), flagged_anchors="drop")
    report = RUN_KINDS["drift"].runner.report(run_now(OPERATOR, scaled, "drift", {}))
    assert (report.summary.tone, report.sections[0].title) == ("good", "Items that moved earlier")
    assert [row[0].text for row in report.sections[0].blocks[1].rows] == ["I0002"]
