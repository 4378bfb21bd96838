from datetime import date

import numpy as np
import pytest
from django.core.management import CommandError

from analysis import irt
from analysis.scoring.files import export_scores
from itembank.actions.scoring_rules import correct_key
from itembank.actors import OPERATOR
from itembank.errors import Forbidden
from itembank.exchange.tables import read_table
from itembank.models import Remedy, Result, Role, Run
from itembank.reports.files import export_report
from tests.analysis.irt.scoring.examples import make_items, respond
from tests.analysis.scoring.programme import ITEMS, A, B, add_form, read_rows, sit
from tests.factories import add_administration, add_items, add_parameters, binary_items


@pytest.fixture
def form(bank):
    add_parameters(bank, ITEMS, content=["care", "safety"] * 25)
    return add_form(bank, "A", A.codes)


@pytest.fixture
def scored(command, tmp_path):
    """scored("spring", ...) scores an administration, and reads its score file."""

    def score(code, *options):
        export_report(OPERATOR, Run.objects.get(pk=command("score", "nursing", code, *options)["run"]), "json")
        command("export_scores", "nursing", code, tmp_path / "scores.csv")
        return read_rows(tmp_path / "scores.csv")

    return score


def numbers(rows, column):
    return np.array([float(row[column] or "nan") for row in rows])


@pytest.mark.parametrize("with_table", [False, True])
def test_40_right_answers_of_170_are_scored_as_40_of_170(bank, command, scored, with_table):
    items = binary_items(np.linspace(-2, 2, 170))
    add_parameters(bank, items)
    answers = [[1] * 40 + [rest] * 130 for rest in (-1, None, "", 0)]
    add_administration(bank, "spring", items.codes, answers, form=add_form(bank, "long", items.codes))
    command("set_standard", "nursing", "--cut", 0, "--approve")
    if with_table:
        command("equate", "nursing", "long", "--approve")
    rows = scored("spring")
    assert {(row["raw_score"], row["decision"]) for row in rows} == {("40", "fail")}
    assert irt.expected_score(items, numbers(rows, "theta")) == pytest.approx(40, abs=0.3)


@pytest.mark.parametrize("on_form", [False, True])
def test_no_responses_give_no_score_and_a_single_candidate_gets_one(bank, form, command, scored, on_form):
    command("set_standard", "nursing", "--cut", 0, "--approve")
    answers = [[1] * 30, [-1] * 30, [None] * 30, [0] * 30]
    add_administration(bank, "spring", A.codes, answers, form=form if on_form else None)
    rows = scored("spring")
    assert [row["status"] for row in rows] == ["scored", "no score", "no score", "scored"]
    assert [row["raw_score"] for row in rows] == ["30", "", "", "0"]
    assert [row.get("decision") for row in rows] == (["pass", "", "", "fail"] if on_form else [None] * 4)
    add_administration(bank, "alone", A.codes, answers[:1], form=form if on_form else None)
    assert [row["theta"] for row in scored("alone")] == [rows[0]["theta"]]


@pytest.mark.parametrize("estimator", ["eap", "map", "ml", "wle"])
def test_booklets_are_scored_from_the_scored_items_that_were_reached(bank, scored, estimator):
    items = make_items(["2pl", "3pl", "gpcm", "grm"] * 5)
    add_parameters(bank, items)
    matrix = respond(items, [-0.5, 0.3, 0.8, 50])
    matrix[0, :6] = -1
    answers = [[*row, 1] for row in matrix.tolist()]
    answers[1][-4:], matrix[1, -3:], matrix[:, 7] = [None] * 4, -1, -1
    add_administration(bank, "field", [*items.codes, "NEW"], answers, pretest=["I7"])
    theta = numbers(scored("field", "--estimator", estimator, "--prior-sd", 2), "theta")
    expected = irt.estimate_abilities(matrix, items, estimator, population=irt.Population.normal(sd=2)).theta
    assert np.isfinite(theta).all()
    assert theta[:3] == pytest.approx(expected[:3])
    assert "Left out, as they have no approved parameters: NEW." in Run.objects.last().warnings


def test_the_file_has_levels_subscores_and_reference_scores(bank, form, command, scored):
    add_form(bank, "B", B.codes)
    sit(form, "spring", A, np.linspace(-2, 2, 60))
    command(
        "set_standard", "nursing", "--cut=0.1", "--level=Sound=0.1", "--level=Fine=1", "--passing-score=70", "--approve"
    )
    rows = scored("spring", "--reference-form", "B")
    theta = numbers(rows, "theta")
    assert [row["level"] for row in rows] == [
        ("Below Sound", "Sound", "Fine")[(t > 0.1) + (t > 1)] for t in theta.tolist()
    ]
    assert ((numbers(rows, "reported_score") >= 70) == [row["decision"] == "pass" for row in rows]).all()
    assert (numbers(rows, "care_raw") + numbers(rows, "safety_raw") == numbers(rows, "raw_score")).all()
    assert numbers(rows, "reference_score") == pytest.approx(B.expected_scores(theta).sum(axis=1), abs=1e-4)


def test_a_rescore_adds_results_and_a_dropped_item_needs_a_new_table(bank, form, command):
    add_administration(bank, "spring", A.codes, [[0] * 15 + [1] * 15], form=form)
    command("set_standard", "nursing", "--cut", 0.05, "--approve")
    command("equate", "nursing", "A", "--approve")
    command("score", "nursing", "spring")
    revision = bank.items.get(code=A.codes[0]).live
    correct_key(OPERATOR, revision, Remedy.CREDIT_ALL, reason="No right answer")
    assert command("score", "nursing", "spring")["changes"] == {"rescored": 1, "now_pass": 1, "now_fail": 0}
    correct_key(OPERATOR, revision, Remedy.DROP, reason="Flawed")
    with pytest.raises(CommandError, match="changed the items that count"):
        command("score", "nursing", "spring")
    assert len(command("equate", "nursing", "A", "--approve")["rows"]) == 30
    command("score", "nursing", "spring")
    kept = Result.objects.order_by("pk").values_list("raw_score", "conversion_table__number")
    assert list(kept) == [(15, 1), (16, 1), (15, 2)]


def test_an_administration_keeps_the_standard_of_its_own_day(bank, form, command, scored):
    for code, year in (("old", 2020), ("new", 2024)):
        add_administration(bank, code, A.codes, [[1] * 17 + [0] * 13], form=form, held_on=date(year, 6, 1))
    command("set_standard", "nursing", "--cut", 0, "--from", "2020-01-01", "--approve")
    command("equate", "nursing", "A", "--approve")
    command("set_standard", "nursing", "--cut", 1, "--from", "2024-01-01", "--approve")
    with pytest.raises(CommandError, match="no conversion table for the passing standard 1"):
        scored("new")
    command("equate", "nursing", "A", "--approve")
    assert [scored(code)[0]["decision"] for code in ("old", "new")] == ["pass", "fail"]
    with pytest.raises(CommandError, match="leave the estimator out"):
        scored("new", "--estimator", "eap")


def test_a_form_is_scored_with_the_parameters_that_it_was_frozen_with(bank, form, scored):
    sit(form, "spring", A, [0.0, 1.0])
    before = numbers(scored("spring"), "theta")
    add_parameters(bank, ITEMS.rescaled(1, 2))
    assert numbers(scored("spring"), "theta").tolist() == before.tolist()


def test_a_scored_item_without_parameters_is_named(bank, form, command):
    add_administration(bank, "spring", ["I0001", "NEW"], [[1, 0]], form=add_form(bank, "C", ["I0001", "NEW"]))
    with pytest.raises(CommandError, match="no approved parameters: NEW"):
        command("score", "nursing", "spring")
    assert not Result.objects.exists()


def test_nominal_items_are_scored_by_the_option_chosen(bank, scored):
    values = {"slope1": 0, "slope2": 2, "slope3": -1} | {f"intercept{k}": 0 for k in (1, 2, 3)}
    items = irt.Items(irt.Item(code, "nominal", values | {"score1": 0, "score2": 1, "score3": 0}) for code in "XY")
    options = [{"id": letter, "text": letter} for letter in "ABC"]
    add_items(bank, items.codes, item_type="single-choice", options=options, key={"correct": ["B"]}, max_score=1)
    add_parameters(bank, items)
    add_administration(bank, "spring", items.codes, [["B", "A"], ["B", "C"], ["B", ""]], form=add_form(bank, "N", "XY"))
    rows = scored("spring")
    assert numbers(rows, "raw_score").tolist() == [1, 1, 1]
    assert numbers(rows, "theta") == pytest.approx(irt.estimate_abilities([[1, 0], [1, 2], [1, 2]], items, "wle").theta)


def test_the_score_file_withholds_held_and_voided_scores_and_keeps_text_as_text(bank, form, command, member, tmp_path):
    administration = sit(form, "spring", A, [0.0, 0.0, 0.0])
    with pytest.raises(CommandError, match="Score it first"):
        command("export_scores", "nursing", "spring", tmp_path / "scores.csv")
    command("score", "nursing", "spring")
    bank.candidates.filter(code="spring-0").update(code="=1+1")
    for code, status in (("spring-1", "held"), ("spring-2", "voided")):
        administration.sittings.filter(candidate__code=code).update(status=status)
    for name in ("scores.xlsx", "scores.csv"):
        command("export_scores", "nursing", "spring", tmp_path / name)
        found = [(row["candidate"], row["status"], bool(row["theta"])) for row in read_table(tmp_path / name)]
        assert found == [("=1+1", "scored", True), ("spring-1", "held", False), ("spring-2", "voided", False)]
    assert read_rows(tmp_path / "scores.csv")[0]["candidate"] == "'=1+1"
    assert bank.audit_events.filter(action="export scores").count() == 2
    with pytest.raises(Forbidden):
        export_scores(member(bank, Role.TEST_DEVELOPER), administration, "scores.csv")


def test_imported_adaptive_sittings_get_estimates_and_delivered_ones_keep_their_results(
    bank, command, scored, tmp_path
):
    add_parameters(bank, ITEMS)
    exam, rows = bank.exams.create(code="cat"), respond(A, np.array([-1.0, 0.0, 1.0]), 0)
    rows[0, 10:] = -1
    add_administration(bank, "elsewhere", A.codes, rows, exam=exam, is_adaptive=True)
    found = scored("elsewhere")
    assert list(found[0]) == ["candidate", "attempt", "status", "theta", "se", "run"]
    np.testing.assert_allclose(numbers(found, "theta"), irt.estimate_abilities(rows, A, "wle").theta)

    here = bank.administrations.create(code="here", exam=exam, is_adaptive=True)
    sitting = here.sittings.create(candidate=bank.candidates.create(code="c1"), pool=exam.pools.create(code="pool"))
    sitting.results.create(theta=0.5, se=0.25, passed=True)
    with pytest.raises(CommandError, match="scored as they were delivered"):
        command("score", bank, "here")
    command("export_scores", bank, "here", tmp_path / "here.csv")
    assert [list(row.values()) for row in read_rows(tmp_path / "here.csv")] == [
        ["c1", "1", "scored", "0.5", "0.25", "pass"]
    ]


def test_a_blocked_item_that_delivery_skipped_is_not_counted_wrong(bank, form, command, scored):
    administration = sit(form, "live", A.select(range(1, 30)), [0.0, 1.0])
    administration.setups.create(id="setup", bank=bank, details={})
    bank.items.filter(code__in=A.codes[:2]).update(blocked_reason="Seen on a forum")
    with pytest.raises(CommandError, match="blocked items I0001, which"):
        command("score", bank, "live")
    correct_key(OPERATOR, bank.items.get(code="I0001").live, Remedy.DROP, reason="Blocked")
    assert [row["status"] for row in scored("live")] == ["scored"] * 2
