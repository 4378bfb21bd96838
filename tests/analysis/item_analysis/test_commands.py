import numpy as np
import pytest
from django.core.management import CommandError
from numpy.testing import assert_allclose

from analysis.loading.parameters import load_current
from benchmarks.planted import adaptive
from itembank.actors import OPERATOR
from itembank.models import ItemStatus, Run, SittingStatus
from itembank.reports.files import export_report
from tests import reference
from tests.factories import add_administration, add_parameters


@pytest.fixture
def analyse(bank, command):
    """What the command prints, with its items by code. The report is drawn up too."""

    def run(*arguments):
        found = command("item_analysis", bank, *arguments)
        export_report(OPERATOR, Run.objects.get(pk=found["run"]), "json")
        return found | {"items": {each["item"]: each for each in found["items"]}}

    return run


def assert_classical_matches(found, folder):
    assert found["alpha"] == pytest.approx(reference.expected(folder)["classical"]["alpha"], abs=1e-5)
    for row in reference.records(f"{folder}/expected-classical.csv"):
        for field in ("p", "corrected_point_biserial"):
            assert found["items"][row["item"]][field] == pytest.approx(float(row[field]), abs=1e-5)


def test_s32_points_to_c_and_correcting_it_rescores_the_raw_answers(bank, sat12, command, analyse):
    before, answers = analyse("spring"), list(sat12.sittings.order_by("pk").values_list("answers"))
    assert_classical_matches(before, "sat12")
    assert [code for code, item in before["items"].items() if item["suggested_key"]] == ["S32"] == before["flagged"][:1]
    assert before["items"]["S32"]["flags"][0].startswith("The key may be wrong: option C behaves like the key")
    command("calibrate", bank, "spring", "--model", "rasch", "--approve")
    command("score", bank, "spring")

    done = command("correct_key", bank, "S32", "c", "--reason", "The manual is wrong", "--rerun")
    analysis, scoring = Run.objects.filter(pk__in=done["runs"]).order_by("pk")
    after = analysis.result["items"][-1]
    assert (after["key"], after["p"], after["suggested_key"]) == ("C", pytest.approx(266 / 600), None)
    assert after["fit"]["provisional"]
    assert "S32 date from before the key was corrected" in scoring.warnings[0]
    raw = np.array(sat12.sittings.order_by("pk", "results").values_list("results__raw_score")).reshape(600, 2)
    assert np.diff(raw).sum() == 266 - 97
    assert list(sat12.sittings.order_by("pk").values_list("answers")) == answers


def test_items_that_are_dropped_or_credited_to_all_raise_no_flags(bank, sat12, command, analyse):
    command("correct_key", bank, "S32", "--drop", "--reason", "No right answer")
    command("correct_key", bank, "S12", "--credit-all", "--reason", "A misprint")
    command("correct_key", bank, "S06", "A", "B", "--reason", "Both hold")
    items = analyse("spring")["items"]
    assert (items["S32"]["responses"], items["S12"]["p"], items["S06"]["key"]) == (0, 1, "A or B")
    assert items["S32"]["flags"] == items["S12"]["flags"] == []


def test_a_correction_that_cannot_act_on_imported_scores_says_so(bank, sat12, command, analyse):
    add_administration(bank, "scores", *reference.scores("sat12/responses.csv"))
    command("correct_key", bank, "S32", "C", "--reason", "The manual is wrong")
    assert "S32 changes nothing here" in analyse("scores")["warnings"][0]


def test_the_licensure_exam_matches_r(bank, command, analyse):
    command("import_items", bank, reference.path("credential/raw/items.csv"), "--approve")
    files = {"--candidates": "candidates", "--roles": "item-roles", "--times": "times"}
    options = [part for flag, name in files.items() for part in (flag, reference.path(f"credential/{name}.csv"))]
    command("import_responses", bank, "year", reference.path("credential/raw/responses.csv"), *options)
    found = analyse("year", "--group", "group", "--reference", "usa")
    assert_classical_matches(found, "credential")
    for row in reference.records("credential/expected-dif.csv"):
        dif = found["items"][row["item"]]["dif"]
        assert dif["delta"] == pytest.approx(float(row["delta"]), abs=1e-4)
        assert dif["favours"] == ("usa" if float(row["delta"]) < 0 else "other")
    assert found["warnings"][0].startswith("DIF is not judged where a group has under 200 responses")
    assert found["items"]["C001"]["median_seconds"] == np.nanmedian(reference.column("credential/times.csv", "C001"))


def test_unanswered_items_voided_sittings_and_filters(bank, command, analyse):
    rows = [[1, 1, 1], [1, "", 0], [0, 1, None], [0, 0, None], [1, 1, 1], [1, 1, 1]]
    attributes = [{"site": "north"}] * 5 + [{"site": "south"}]
    administration = add_administration(bank, "small", ["A", "B", "C"], rows, attributes=attributes)
    administration.sittings.filter(candidate__code="small-4").update(status=SittingStatus.VOIDED)
    command("save_filter", bank, "north", "--where", "site", "north")
    found = analyse("small", "--filter", "north")
    rates = [[item[name] for name in ("p", "omitted", "not_reached")] for item in found["items"].values()]
    assert rates == [[0.5, 0, 0], [0.5, 0.25, 0], [0.5, 0, 0.5]]
    assert (found["candidates"], found["fit"]) == (4, None)
    assert "too few to raise a flag: A, B, C" in found["warnings"][-1]


def test_pretest_items_in_adaptive_tests_are_judged_on_theta(bank, command, analyse):
    planted = adaptive(np.random.default_rng(0), 2400, "rasch")
    add_parameters(bank, planted.known)
    fields = {"pretest": set(planted.codes[200:]), "attributes": [{"group": group} for group in planted.groups]}
    add_administration(bank, "window", planted.codes, planted.scores, is_adaptive=True, **fields)
    found = analyse("window", "--group", "group", "--reference", "reference")
    assert found["alpha"] is None
    assert set(found["flagged"][:4]) == {*planted.miskeyed, *planted.biased}
    assert all(found["items"][code]["dif"]["posterior"]["delta"] < -1 for code in planted.biased)


def test_models_for_several_score_points_are_compared(bank, command, analyse):
    countries = [{"country": row["country"]} for row in reference.records("mixed/candidates.csv")]
    add_administration(bank, "timss", *reference.scores("mixed/responses.csv"), attributes=countries)
    groups = ("--group", "Country", "--reference", "AUS")
    found, expected = command("compare_models", bank, "timss", *groups), reference.expected("mixed")
    export_report(OPERATOR, Run.objects.get(pk=found["run"]), "json")
    for model in found["models"]:
        assert model["log_likelihood"] == pytest.approx(expected[model["model"]]["log_likelihood"], abs=0.01)
        by_country, at_random = (each["difficulty_rmsd"] for each in model["invariance"])
        assert by_country > at_random
    items = analyse("timss", *groups, "--purify")["items"].values()
    assert_allclose([item["dif"]["delta"] is None for item in items], [item["max_score"] == 2 for item in items])


def test_decisions_hold_back_parameters_and_reach_the_reviewers(bank, sat12, command, analyse):
    analyse("spring")
    run = command("calibrate", bank, "spring", "--model", "rasch")["run"]
    command("decide_item", bank, "S12", "hold-back", "--reason", "Flat")
    command("decide_item", bank, "S32", "review", "--reason", "Is it C?")
    item = bank.items.get(code="S32")
    assert item.status == ItemStatus.REVIEW
    assert item.reviews.get().note.startswith("Is it C?\nThe key may be wrong")
    assert command("approve", run)["held_back"] == ["S12"]
    assert len(load_current(bank).items) == 31
    command("decide_item", bank, "S32", "approve", "--reason", "E stands")
    assert bank.items.get(code="S32").status == ItemStatus.APPROVED


def test_refusals_name_the_cause_and_store_nothing(bank, sat12, command):
    for (name, *arguments), cause in [
        (("item_analysis", "autumn"), "autumn"),
        (("item_analysis", "spring", "--group", "country"), "reference value"),
        (("item_analysis", "spring", "--group", "country", "--reference", "usa"), "attribute 'country'"),
        (("item_analysis", "spring", "--purify"), "needs a group"),
        (("compare_models", "spring", "--models", "2pl"), "two or more"),
        (("correct_key", "S32", "Z", "--reason", "A slip"), "Z cannot be the key"),
        (("correct_key", "S32", "--reason", "A slip"), "takes one key"),
        (("decide_item", "S32", "review", "--reason", "Odd"), "not been in an item analysis"),
    ]:
        with pytest.raises(CommandError, match=cause):
            command(name, bank, *arguments)
    assert not bank.runs.exists()
    assert not bank.items.get(code="S32").live.scoring_rules.exists()
