import numpy as np
import pytest
from django.core.management import CommandError
from django.utils import timezone

from analysis import irt
from analysis.loading.parameters import new_version
from itembank.actions.parameters import make_current
from itembank.actors import OPERATOR
from itembank.models import Result, Run
from itembank.reports.files import export_report
from tests import reference
from tests.analysis.scoring.programme import ITEMS, A, B, add_form, read_rows, sit
from tests.factories import add_parameters

THETA = np.random.default_rng(0).normal(size=1200)
TRUTH = irt.equate(B, A, "observed-score").equivalents


@pytest.fixture
def equate(command):
    def run(*arguments):
        found = command("equate", "nursing", *arguments)
        export_report(OPERATOR, Run.objects.get(pk=found["run"]), "json")
        return found | {"equated": np.array([row["equated"] for row in found["rows"]], dtype=float)}

    return run


@pytest.fixture
def forms(bank, command):
    add_parameters(bank, ITEMS)
    command("set_standard", "nursing", "--cut=0.14", "--approve")
    return add_form(bank, "A", A.codes), add_form(bank, "B", B.codes)


def check(found, name):
    return next(each for each in found["checks"] if each["check"] == name)


@pytest.mark.parametrize("method", ["true-score", "observed-score"])
def test_the_act_forms_match_plink_through_the_commands(bank, command, tmp_path, method):
    constants = reference.expected("kolen-brennan")["conversion"]
    forms = {f: reference.records(f"kolen-brennan/form-{f}.csv") for f in "xy"}
    x, y = (irt.Items.from_records(row | {"item": f + row["item"]} for row in forms[f]) for f in "xy")
    add_parameters(bank, irt.Items([*x.rescaled(constants["A"], constants["B"]), *y]))
    add_form(bank, "X", x.codes)
    add_form(bank, "Y", y.codes)
    command("equate", "nursing", "X", "Y", "--method", method, "--approve")
    command("export_conversion_table", "nursing", "X", tmp_path / "table.csv")
    heading = {"true-score": "true_score", "observed-score": "observed_score_equate"}[method]
    found = [float(row["equated_score"]) for row in read_rows(tmp_path / "table.csv")]
    assert found == pytest.approx(reference.column("kolen-brennan/expected-conversion.csv", heading), abs=0.001)


@pytest.mark.parametrize("arguments", [["A"], ["A", "--method=eap"], ["B", "A"], ["B", "A", "--method=observed-score"]])
def test_the_raw_cut_is_the_lowest_score_that_reaches_the_standard(forms, equate, arguments):
    found = equate(*arguments)
    rows, cut = found["rows"], found["raw_cut"]
    assert rows[cut - 1]["theta"] < 0.14 <= rows[cut]["theta"]
    assert [row["passed"] for row in rows] == [row["reported"] >= 51 for row in rows] == [r >= cut for r in range(31)]


def test_rounding_never_shows_a_failing_score_as_the_passing_score(forms, command, equate):
    theta = irt.summed_score_table(A).theta[17]
    passing = command("set_standard", "nursing", "--cut", theta + 0.001, "--approve")["passing_score"]
    assert round(50 + 10 * theta) == passing
    assert equate("A")["rows"][17]["reported"] == passing - 1


def test_an_internal_anchor_is_found_and_its_table_scores_the_form(forms, command, equate):
    attributes = [{"site": "ab"[row % 2]} for row in range(1200)]
    sit(forms[0], "spring", A, THETA, 1, attributes=attributes)
    sit(forms[1], "autumn", B, THETA + 0.2, 2, attributes=attributes)
    found = equate(
        "B", "A", "--method=chained-equipercentile", "--degree=4", "--group=site", "--replications=50", "--approve"
    )
    assert found["design"] == "internal anchor"
    assert found["equated"][8:22] == pytest.approx(TRUTH[8:22], abs=0.6)
    assert 0.05 < found["rows"][15]["equating_se"] < 0.4
    assert not check(found, "symmetry")["matters"]
    assert check(found, "method: identity")["matters"]
    assert check(found, "invariance: a")["largest"] > 0
    assert "There are 10 anchors" in found["warnings"][0]
    assert command("score", "nursing", "autumn")["pass_rate"] == found["pass_rate"]
    result = Result.objects.first()
    assert (result.theta, result.details["equated_score"]) == tuple(
        map(found["rows"][result.raw_score].get, ("theta", "equated"))
    )

    by_model = equate("B", "A", "--method=observed-score", "--group=site")
    assert Run.objects.get(pk=by_model["run"]).result["population"] == pytest.approx([0.2, 1], abs=0.08)
    assert not any(check(by_model, name)["matters"] for name in ("invariance: a", "symmetry"))
    assert not check(equate("B", "A"), "first-order equity")["matters"]


def test_tucker_warns_of_its_bias_when_the_groups_differ(forms, equate):
    sit(forms[0], "spring", A, THETA[:400], 1)
    sit(forms[1], "autumn", B, THETA[:400] + 0.8, 2)
    tucker, levine = (equate("B", "A", f"--method={name}", "--replications=10") for name in ("tucker", "levine"))
    assert "SD stronger on the anchor" in tucker["warnings"][1]
    assert "too severe" in tucker["warnings"][1]
    assert tucker["equated"][15] < TRUTH[15] - 0.5
    assert len(levine["warnings"]) == 1


@pytest.mark.parametrize("design", ["external anchor", "single group", "random groups"])
def test_uncalibrated_forms_are_equated_by_the_design_that_connects_them(bank, command, equate, design):
    base, anchor, new = (ITEMS.select(range(*ends)) for ends in ((20,), (20, 30), (30, 50)))
    extra = anchor if design == "external anchor" else irt.Items([])
    sit(
        add_form(bank, "A", base.codes, extra.codes),
        "spring",
        irt.Items([*base, *extra]),
        THETA,
        1,
        pretest=extra.codes,
    )
    same = list(bank.candidates.order_by("pk")) if design == "single group" else None
    form = add_form(bank, "B", new.codes, extra.codes)
    sit(form, "autumn", irt.Items([*new, *extra]), THETA, 2, pretest=extra.codes, candidates=same)
    options = ["B", "A", "--method", "levine" if len(extra) else "linear", "--replications=20", "--approve"]
    if design == "random groups":
        with pytest.raises(CommandError, match="Nothing connects B and A"):
            equate(*options)
        options.append("--design=random-groups")
    found = equate(*options)
    assert found["design"] == design
    assert found["equated"][5:12] == pytest.approx(irt.equate(new, base).equivalents[5:12], abs=0.5)
    scored = command("score", "nursing", "autumn")
    assert (scored["scored"], scored["pass_rate"]) == (1200, None)


def test_a_table_takes_new_values_from_the_forms_own_calibration_and_from_no_later_one(bank, forms, command, equate):
    def approve(items, administration):
        run = bank.runs.create(kind="calibration", status="done", approved_at=timezone.now())
        run.administrations.add(administration)
        for item in items:
            new_version(run, bank.items.get(code=item.code).live_id, item).save()
        make_current(OPERATOR, run)

    drifted = B.select(range(4)).rescaled(1, -0.6)
    approve(drifted, sit(forms[1], "autumn", B, THETA[:50]))
    assert "scored with their frozen parameters" in command("score", "nursing", "autumn")["warnings"][0]
    approve(drifted.rescaled(1, -2), sit(forms[0], "winter", A, THETA[:50]))
    expected = irt.summed_score_table(irt.Items([*drifted, *B.select(range(4, 30))])).theta
    assert [row["theta"] for row in equate("B", "--approve")["rows"]] == pytest.approx(expected)


@pytest.mark.parametrize("smoothing", [[], ["--degree=6"]])
def test_scores_that_nobody_obtained_are_equated_along_a_line(forms, equate, smoothing):
    sit(forms[0], "spring", A, THETA[:200] / 5, 1)
    sit(forms[1], "autumn", B, THETA[:200] / 5, 2)
    equated = equate("B", "A", "--method=frequency-estimation", "--replications=0", *smoothing)["equated"]
    assert equated[[0, 30]].tolist() == [0, 30]
    assert (np.diff(equated[:4]) > 0.5).all()
    assert np.diff(equated[-5:], 2) == pytest.approx(0)


@pytest.mark.parametrize("ability", [-50.0, 50.0])
def test_a_group_with_one_score_still_gives_a_whole_table(forms, command, equate, ability):
    sit(forms[1], "autumn", B, np.full(100, ability))
    for arguments in (["B", "--method=eap"], ["B", "A", "--method=observed-score"], ["B", "A", "--approve"]):
        theta = [row["theta"] for row in equate(*arguments)["rows"]]
        assert theta == sorted(theta)
    assert command("score", "nursing", "autumn")["pass_rate"] == (ability > 0)


def test_a_much_shorter_form_fails_second_order_equity(bank, forms, equate):
    add_form(bank, "short", B.codes[:10])
    assert check(equate("short", "A"), "second-order equity")["matters"]


def test_a_stale_proposal_cannot_be_approved(bank, forms, command, equate):
    run = equate("B", "A")["run"]
    command("set_standard", "nursing", "--cut=0.5", "--approve")
    with pytest.raises(CommandError, match="passing standard has changed"):
        command("approve", run)
    assert not forms[1].conversion_tables.exists()


def test_refusals(bank, forms, command, equate, tmp_path):
    bank.forms.create(code="draft")
    for arguments, message in [
        (["draft"], "is a draft"),
        (["A", "A"], "its own base"),
        (["A", "--method=tucker"], "needs a base form"),
        (["B", "A", "--method=tucker"], "needs sittings of both forms"),
        (["B", "A", "--degree=3"], "classical methods only"),
        (["B", "Z"], "no form 'Z'"),
    ]:
        with pytest.raises(CommandError, match=message):
            equate(*arguments)
    with pytest.raises(CommandError, match="no approved conversion table"):
        command("export_conversion_table", "nursing", "A", tmp_path / "table.csv")
