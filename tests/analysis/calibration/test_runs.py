import numpy as np
import pytest
from django.core.management import CommandError

from analysis.loading.parameters import load_current, load_versions
from itembank.actions.filters import save_filter
from itembank.actions.scoring_rules import correct_key
from itembank.actors import OPERATOR
from itembank.models import ParameterStatus, Remedy, Run, SittingStatus
from itembank.runs.kinds import RUN_KINDS
from itembank.selection import Selection
from tests import factories, reference


def add_reference(bank, code, file):
    codes, scores = reference.scores(file)
    return factories.add_administration(bank, code, codes, scores)


def simulate(bank, code, difficulties, *, mean=0.0, count=600, seed=0, **fields):
    rng = np.random.default_rng(seed)
    logits = rng.normal(mean, 1, (count, 1)) - np.array(list(difficulties.values()))
    scores = (rng.logistic(size=logits.shape) < logits).astype(int)
    return factories.add_administration(bank, code, list(difficulties), scores, **fields)


def spread(prefix, count):
    return {f"{prefix}{number:02}": b for number, b in enumerate(np.linspace(-1.5, 1.5, count))}


def assert_matches(run_id, file):
    found = load_versions(Run.objects.get(pk=run_id).parameter_versions.all()).items
    expected = reference.items(file)
    found = found.select(expected.codes)
    np.testing.assert_allclose(found.a, expected.a, atol=0.002)
    np.testing.assert_allclose(found.a * found.b, expected.a * expected.b, atol=0.002)


def test_spring_defines_the_scale_and_autumn_is_linked_to_it(bank, command):
    add_reference(bank, "spring", "credential/spring.csv")
    add_reference(bank, "autumn", "credential/autumn.csv")
    expected = reference.expected("credential")["split"]["rasch"]

    spring = command("calibrate", bank, "spring", "--model", "rasch", "--approve")
    assert (spring["link"], spring["approved"], spring["converged"]) == (None, True, True)
    assert spring["log_likelihood"] == pytest.approx(expected["spring"]["log_likelihood"], abs=0.01)
    assert_matches(spring["run"], "credential/expected-spring-rasch.csv")
    before = load_current(bank).items

    autumn = command("calibrate", bank, "autumn", "--model", "rasch", "--flagged-anchors", "keep", "--approve")
    assert autumn["link"]["slope"] == 1
    assert autumn["link"]["intercept"] == pytest.approx(expected["linking"]["mean_mean"]["B"], abs=0.005)
    after = load_current(bank).items
    assert len(after) == 170
    assert list(after.select(before.codes)) == list(before)


def test_weak_items_are_held_back_and_the_rest_go_through(bank, command):
    add_reference(bank, "spring", "credential/spring.csv")
    expected = reference.items("credential/expected-spring-2pl.csv")
    weak = {item.code for item in expected if item.values["a"] < 0.2}
    reply = command("calibrate", bank, "spring", "--model", "2pl", "--approve")
    assert set(reply["held_back"]) == weak
    assert set(load_current(bank).items.codes) == set(expected.codes) - weak
    assert_matches(reply["run"], "credential/expected-spring-2pl.csv")


def test_concurrent_calibration_gives_each_administration_its_distribution(bank, command):
    add_reference(bank, "autumn", "credential/autumn.csv")
    add_reference(bank, "spring", "credential/spring.csv")
    reply = command("calibrate", bank, "spring", "autumn", "--model", "2pl")
    expected = reference.expected("credential")["split"]["2pl"]["concurrent"]
    assert [group["mean"] for group in reply["groups"]] == pytest.approx([0, expected["autumn_mean"]], abs=0.002)
    assert_matches(reply["run"], "credential/expected-concurrent-2pl.csv")


def test_fixed_anchors_match_the_reference(bank, command):
    factories.add_parameters(bank, reference.items("credential/expected-spring-2pl.csv"))
    add_reference(bank, "autumn", "credential/autumn.csv")
    reply = command("calibrate", bank, "autumn", "--model", "2pl", "--link", "fixed-anchor")
    assert_matches(reply["run"], "credential/expected-fixed-anchor-2pl.csv")


def test_a_drifted_anchor_waits_for_a_decision(bank, command):
    anchors = spread("A", 20)
    simulate(bank, "first", anchors, count=2000)
    simulate(bank, "second", {**anchors, "A10": anchors["A10"] - 1.2, **spread("N", 5)}, mean=0.5, count=2000, seed=1)
    command("calibrate", bank, "first", "--model", "rasch", "--approve")

    waiting = command("calibrate", bank, "second", "--model", "rasch", "--approve")
    assert (waiting["approved"], waiting["flagged_anchors"]) == (False, ["A10"])
    assert "A10" in waiting["waiting"]
    with pytest.raises(CommandError, match="A10"):
        command("approve", waiting["run"])

    command("hold_back", waiting["run"], "N03", "--reason", "Ambiguous")
    relinked = command("approve", waiting["run"], "--flagged-anchors", "drop")
    assert (relinked["approved"], relinked["held_back"]) == (True, ["N03"])
    assert "N03" not in load_current(bank).items
    assert relinked["run"] != waiting["run"]
    assert relinked["link"]["intercept"] == pytest.approx(0.5, abs=0.1)
    assert load_current(bank).items["A10"].difficulty == pytest.approx(anchors["A10"] - 1.2, abs=0.2)


def test_only_one_unlinked_calibration_can_define_the_scale(bank, command):
    simulate(bank, "first", spread("A", 8))
    simulate(bank, "second", spread("B", 8), mean=1)
    first, second = (command("calibrate", bank, code, "--model", "rasch") for code in ("first", "second"))
    command("approve", first["run"])
    with pytest.raises(CommandError, match="scale"):
        command("approve", second["run"])
    assert len(load_current(bank).items) == 8


def test_a_refusal_stores_nothing(bank, command):
    simulate(bank, "first", spread("A", 5))
    simulate(bank, "second", spread("B", 5))
    events = bank.audit_events.count()
    with pytest.raises(CommandError, match=r"not connected.*B00"):
        command("calibrate", bank, "first", "second", "--model", "rasch")
    assert (Run.objects.count(), bank.audit_events.count()) == (0, events)


def test_filters_and_voiding_choose_the_sittings(bank, command):
    attributes = [{"centre": str(row % 2)} for row in range(600)]
    administration = simulate(bank, "first", spread("A", 8), attributes=attributes)
    administration.sittings.filter(candidate__code="first-1").update(status=SittingStatus.VOIDED)
    save_filter(OPERATOR, bank, "odd", Selection(attributes={"centre": ["1"]}))
    reply = command("calibrate", bank, "first", "--model", "rasch", "--filter", "odd")
    assert reply["groups"][0]["candidates"] == 299


def add_sat12(bank):
    rows = reference.records("sat12/responses.csv")
    for item in reference.records("sat12/items.csv"):
        options = [{"id": letter, "text": ""} for letter in "ABCDE"]
        fields = {"item_type": "single-choice", "options": options, "key": {"correct": [item["key"]]}, "max_score": 1}
        factories.add_items(bank, [item["item"]], **fields)
    answers = [[cell.strip("-") for cell in list(row.values())[1:]] for row in rows]
    factories.add_administration(bank, "sat", list(rows[0])[1:], answers)


def test_estimates_made_under_a_wrong_key_cannot_be_approved(bank, command):
    add_sat12(bank)
    stale = command("calibrate", bank, "sat", "--model", "rasch")
    assert_matches(stale["run"], "sat12/expected-rasch.csv")
    correct_key(OPERATOR, bank.items.get(code="S32").live, Remedy.REKEY, keys=["C"], reason="Miskeyed")
    with pytest.raises(CommandError, match="S32"):
        command("approve", stale["run"])


def test_an_item_whose_key_was_corrected_is_no_anchor(bank, command):
    add_sat12(bank)
    command("calibrate", bank, "sat", "--model", "rasch", "--approve")
    correct_key(OPERATOR, bank.items.get(code="S32").live, Remedy.REKEY, keys=["C"], reason="Miskeyed")
    again = command("calibrate", bank, "sat", "--model", "rasch", "--approve")
    renewed = Run.objects.get(pk=again["run"]).parameter_versions.filter(status=ParameterStatus.CURRENT)
    assert [version.revision.item.code for version in renewed] == ["S32"]


def test_the_nominal_model_reads_the_options(bank, command):
    add_sat12(bank)
    run = Run.objects.get(pk=command("calibrate", bank, "sat", "--model", "nominal")["run"])
    second = load_versions(run.parameter_versions.all()).items["S02"]
    assert second.category_scores == [0, 0, 0, 1, 0]
    assert np.argmax(second.numbered("slope")) == 3


@pytest.mark.parametrize("model", ["rasch", "3pl", "nominal"])
def test_the_report_lists_every_item(bank, command, model):
    simulate(bank, "first", {**spread("A", 8), "EASY": -40})
    run = Run.objects.get(pk=command("calibrate", bank, "first", "--model", model)["run"])
    report = RUN_KINDS[run.kind].runner.report(run)
    tables = {block.title: block for section in report.sections for block in section.blocks if hasattr(block, "rows")}
    assert "EASY" in [row[0].text for row in tables["Items held back"].rows]
    assert len(tables["Parameters"].rows) == 8


def test_a_rasch_calibration_names_an_item_on_which_stronger_candidates_do_worse(bank, command):
    rng, items = np.random.default_rng(0), spread("Q", 20)
    logits = rng.normal(0, 1, (600, 1)) - np.array(list(items.values()))
    logits[:, 7] *= -1
    factories.add_administration(bank, "spring", list(items), (rng.logistic(size=logits.shape) < logits).astype(int))
    run = Run.objects.get(pk=command("calibrate", bank, "spring", "--model", "rasch")["run"])
    assert "Stronger candidates do worse on Q07. Check the key before approving." in run.warnings
