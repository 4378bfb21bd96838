import pytest
from django.core.management import CommandError

from analysis.loading.parameters import load_current
from tests.analysis.linking.programme import RASCH, TWO_PL, administer, calibrate, part, scale_error


def test_levels_are_linked_to_the_bank_through_each_other(scaled, command):
    administer(scaled, "middle", part(10, 40), mean=0.5)
    administer(scaled, "upper", part(28, 60), mean=1.0, drift={"I0033": -1.2})
    runs = [calibrate(scaled, code).pk for code in ("upper", "middle")]
    assert command("link_designs", scaled, "upper")["designs"][0]["through"] == ["middle"]
    reply = command("link_forms", scaled, *runs, "--approve")
    assert (reply["flagged_anchors"], reply["approved"]) == (["I0033"], False)
    approved = command("approve", reply["run"], "--flagged-anchors", "drop")
    assert [link["intercept"] for link in approved["links"]] == pytest.approx([1.0, 0.5], abs=0.15)
    assert scale_error(scaled, part(40, 60)) == pytest.approx(0, abs=0.1)
    assert load_current(scaled).items["I0011"].values == RASCH["I0011"].values
    assert command("scale_history", scaled)["runs"][-1]["accumulated_error"] > 0.03


def test_the_first_calibration_defines_a_new_scale(bank, command):
    administer(bank, "lower", part(0, 25, TWO_PL))
    administer(bank, "upper", part(10, 35, TWO_PL), mean=0.6, sd=1.3)
    runs = [calibrate(bank, code, "2pl").pk for code in ("lower", "upper")]
    reply = command("link_forms", bank, *runs, "--flagged-anchors", "keep", "--approve")
    assert (reply["links"][1]["slope"], reply["links"][1]["intercept"]) == pytest.approx((1.3, 0.6), abs=0.15)
    assert len(load_current(bank).items) == 35
    with pytest.raises(CommandError, match="same responses"):
        command("link_forms", bank, runs[0], runs[0])


def test_forms_that_nothing_connects_are_refused(scaled, command):
    administer(scaled, "near", part(10, 30), size=100)
    administer(scaled, "far", part(40, 60), size=100)
    near, far = (calibrate(scaled, code).pk for code in ("near", "far"))
    with pytest.raises(CommandError, match=f"to the bank: run {far}"):
        command("link_forms", scaled, near, far)
