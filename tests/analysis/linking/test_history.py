import pytest
from django.core.management import CommandError

from analysis.linking.history import chain_of
from itembank.actors import OPERATOR
from tests.analysis.linking.programme import RASCH, administer, calibrate, part


def test_error_accumulates_and_paths_that_disagree_are_found(scaled, command):
    administer(scaled, "left", RASCH.select([*range(10), *range(20, 30)]))
    # Every anchor of this form has drifted alike, which no screening of its own can see.
    administer(
        scaled, "right", RASCH.select([*range(10, 20), *range(30, 40)]), drift=dict.fromkeys(RASCH.codes[10:20], -0.4)
    )
    administer(scaled, "join", part(20, 50))
    left, right, join = (
        calibrate(scaled, each, approve=True, flagged_anchors="keep") for each in ("left", "right", "join")
    )
    assert f"run {left.pk} and those from run {right.pk}" in join.warnings[-1]
    first, *_, last = command("scale_history", scaled)["runs"]
    assert (first["accumulated_error"], last["paths"]["agree"]) == (0, False)
    assert last["paths"]["gap"] == pytest.approx(0.4, abs=3 * last["paths"]["error"])
    assert last["accumulated_error"] > last["error"] > 0
    chain = chain_of(OPERATOR, right.parameter_versions.first())
    assert [stage.run for stage in chain.stages] == [scaled.scale_run_id, right.pk]


def test_a_bank_with_no_scale_has_no_history(bank, command):
    with pytest.raises(CommandError, match="no scale"):
        command("scale_history", bank)
