import numpy as np
import pytest
from django.core.management import CommandError

from analysis import irt
from analysis.linking.approval import relink
from analysis.loading.parameters import load_current
from itembank.actors import OPERATOR
from itembank.errors import Forbidden, Refusal
from itembank.models import AuditEvent, Candidate
from itembank.runs.kinds import RUN_KINDS
from itembank.runs.lifecycle import approve_run
from tests import reference
from tests.analysis.irt.linking.forms import mixed_items
from tests.analysis.linking.programme import RASCH, TWO_PL, administer, calibrate, part, scale_error
from tests.factories import add_administration, add_parameters, binary_items


def table(run, title):
    blocks = [block for section in RUN_KINDS[run.kind].runner.report(run).sections for block in section.blocks]
    return next(block for block in blocks if getattr(block, "title", "").startswith(title))


@pytest.mark.parametrize(("model", "method"), [("rasch", "mean_mean"), ("2pl", "stocking_lord")])
def test_the_licensure_exam_is_linked_as_plink_links_it(bank, command, model, method):
    bank.changed_thresholds = {"min_slope": 0}
    bank.save()
    for season in ("spring", "autumn"):
        add_administration(bank, season, *reference.scores(f"credential/{season}.csv"))
    command("calibrate", bank, "spring", "--model", model, "--approve")
    reply = command("calibrate", bank, "autumn", "--model", model, "--approve")
    expected = reference.expected("credential")["split"][model]["linking"][method]
    assert (reply["link"]["slope"], reply["link"]["intercept"]) == pytest.approx(
        (expected["A"], expected["B"]), abs=0.005
    )
    assert reply["approved"] == (not reply["flagged_anchors"])


def test_flagged_anchors_wait_for_a_decision_and_dropping_them_restores_the_scale(drifted, command):
    assert drifted.result["link"]["flagged"] == ["I0003", "I0007"]
    with pytest.raises(CommandError, match="I0003, I0007"):
        command("approve", drifted.pk)
    reply = command("approve", drifted.pk, "--flagged-anchors", "drop", "--reason", "Seen on a forum")
    current = load_current(drifted.bank).items
    assert reply["run"] != drifted.pk
    assert command("approve", drifted.pk, "--flagged-anchors", "drop")["run"] == reply["run"]
    assert reply["link"]["intercept"] == pytest.approx(drifted.result["link"]["intercept"] - 2.5 / 20, abs=0.02)
    assert scale_error(drifted.bank, part(20, 30)) == pytest.approx(0, abs=0.07)
    assert current["I0001"].values == RASCH["I0001"].values
    assert current["I0003"].difficulty == pytest.approx(RASCH["I0003"].difficulty - 1.5, abs=0.35)
    event = AuditEvent.objects.get(action="choose anchors")
    assert (event.reason, event.after["dropped"]) == ("Seen on a forum", ["I0003", "I0007"])


def test_the_report_shows_what_each_decision_does_to_the_cut_and_the_pass_rate(drifted):
    keeping, dropping = table(drifted, "Effect on the cut").rows
    totals = np.array([sum(sitting.answers) for sitting in drifted.administrations.get().sittings.all()])
    true_score = part(0, 30).expected_scores(0.2).sum()
    assert keeping[5] < true_score < dropping[5]
    for *_, expected, raw_cut, pass_rate in (keeping, dropping):
        assert raw_cut - 1 < expected <= raw_cut
        assert pass_rate == pytest.approx(100 * (totals >= raw_cut).mean())
    assert len(table(drifted, "The same anchors").rows) == 9


def test_a_link_approved_in_error_is_corrected_against_the_earlier_values(drifted, command):
    approve_run(OPERATOR, drifted, flagged_anchors="keep")
    before = scale_error(drifted.bank, part(20, 30))
    reply = command("link", drifted.pk, "--flagged-anchors", "drop", "--approve")
    assert len(reply["link"]["anchors"]) == 18
    assert scale_error(drifted.bank, part(20, 30)) == pytest.approx(before - 2.5 / 20, abs=0.02)


def test_a_link_to_values_that_have_since_changed_is_not_approved(drifted):
    add_parameters(drifted.bank, binary_items([2.0]))
    with pytest.raises(Refusal, match="I0001 have changed"):
        approve_run(OPERATOR, drifted, flagged_anchors="keep")


def test_common_items_can_be_averaged(drifted):
    kept = relink(OPERATOR, drifted, flagged_anchors="drop")
    fresh = kept.parameter_versions.get(revision__item__code="I0001").values["b"]
    relink(OPERATOR, kept, common_items="average", approve=True)
    assert load_current(drifted.bank).items["I0001"].difficulty == pytest.approx((fresh + RASCH.b[0]) / 2)


def test_fixed_anchors_are_screened_and_the_preview_foretells_the_effect_of_dropping(drifted):
    fixed = relink(OPERATOR, drifted, method="fixed-anchor")
    assert fixed.result["link"]["flagged"] == ["I0003", "I0007"]
    foretold = table(fixed, "Effect on the cut").rows[1][3]
    freed = approve_run(OPERATOR, fixed, flagged_anchors="drop")
    means = [run.result["fit"]["groups"][0]["mean"] for run in (fixed, freed)]
    assert means[1] - means[0] == pytest.approx(foretold, abs=0.03)
    assert scale_error(drifted.bank, part(20, 30)) == pytest.approx(0, abs=0.07)


def test_anchors_that_are_other_items_need_a_reason(bank):
    add_parameters(bank, binary_items(np.random.default_rng(0).permutation(TWO_PL.b[:20]), TWO_PL.a[:20]))
    administer(bank, "autumn", part(0, 30, TWO_PL))
    run = calibrate(bank, "autumn", "2pl", approve=True, flagged_anchors="keep")
    assert run.approved_at is None
    assert "name the same items" in run.message
    assert approve_run(OPERATOR, run, reason="Checked").approved_at


def test_few_and_unrepresentative_anchors_are_warned_of(scaled):
    easiest = [RASCH.codes[position] for position in np.argsort(RASCH.b[:20])[:4]]
    administer(scaled, "autumn", RASCH.select([*easiest, *RASCH.codes[20:50]]), pretest=easiest)
    run = calibrate(scaled, "autumn")
    assert run.result["link"]["design"] == "external anchors"
    for words in ("fewer than 20 anchors", "13% of the form", "easier than the test"):
        assert words in " ".join(run.warnings)


def test_shifts_in_position_are_shown(bank):
    administer(bank, "spring", part(0, 20))
    administer(bank, "autumn", RASCH.select([*range(20, 30), *range(10)]))
    calibrate(bank, "spring", approve=True)
    assert {row[-1] for row in table(calibrate(bank, "autumn"), "Common items").rows} == {10}


def test_a_model_with_its_own_unit_is_not_linked_to_a_rasch_scale(drifted):
    run = calibrate(drifted.bank, "autumn", "2pl", approve=True)
    assert (run.result["link"], run.approved_at) == (None, None)
    assert "fixed-anchor" in run.warnings[0]


def test_a_form_with_no_anchors_is_linked_through_its_candidates(scaled, command):
    theta = np.random.default_rng(9).normal(0.8, 1, 800)
    administer(scaled, "old", part(0, 20), theta=theta)
    people = list(Candidate.objects.order_by("pk"))
    strangers = Candidate.objects.bulk_create(Candidate(bank=scaled, code=f"x{n}") for n in range(200))
    administer(scaled, "new", part(30, 60), theta=[*theta[300:], *[-1.0] * 200], candidates=people[300:] + strangers)
    run = calibrate(scaled, "new", approve=True)
    assert "not linked" in run.message
    designs = command("link_designs", scaled, "new")["designs"]
    assert [(each["design"], each["count"]) for each in designs] == [
        ("common-persons", 500),
        ("equivalent-groups", 700),
    ]
    with pytest.raises(CommandError, match="Only 500 of the 700"):
        command("link", run.pk, "--design", "single-group", "--through", "old")
    reply = command("link", run.pk, "--design", "common-persons", "--through", "old", "--approve")
    assert "give a reason" in reply["waiting"]
    command("approve", reply["run"], "--reason", "Both were sat on one day")
    assert scale_error(scaled, part(30, 60)) == pytest.approx(0, abs=0.1)
    assert table(scaled.runs.get(pk=reply["run"]), "Effect on the cut").rows


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"method": "regression"}, "only shown for comparison"),
        ({"exclude": ["I0025"]}, "not common items"),
        ({"exclude": RASCH.codes[:20]}, "nothing to link"),
        ({"design": "single-group"}, "needs both"),
        ({"design": "single-group", "through": "autumn"}, "through itself"),
    ],
)
def test_refusals_store_nothing(drifted, choices, message):
    with pytest.raises(Refusal, match=message):
        relink(OPERATOR, drifted, **choices)
    assert not drifted.children.exists()


def test_an_auditor_may_not_relink(drifted, member):
    with pytest.raises(Forbidden):
        relink(member(drifted.bank, "auditor"), drifted)


def test_a_mixed_format_form_is_linked_and_its_drift_is_followed(bank, command):
    truth = irt.Items([*part(0, 20, TWO_PL), mixed_items()["gpcm"]])
    add_parameters(bank, truth.select(range(5, 21)))
    administer(bank, "autumn", truth, mean=0.5, sd=1.2, size=2000, drift={"gpcm": 0.9})
    reply = command("calibrate", bank, "autumn", "--model", "gpcm", "--flagged-anchors", "drop")
    assert reply["flagged_anchors"] == command("drift", bank)["act"] == ["gpcm"]
    assert (reply["link"]["slope"], reply["link"]["intercept"]) == pytest.approx((1.2, 0.5), abs=0.1)
    assert len(table(bank.runs.get(pk=reply["run"]), "Effect on the cut").rows) == 2
