from datetime import date

import numpy as np
import pytest
from django.core.management import CommandError

from analysis.loading.responses import load_responses
from itembank.actions.form_import import import_form
from itembank.actions.item_import import import_items
from itembank.actions.response_import import import_responses
from itembank.actors import OPERATOR
from itembank.errors import Forbidden, Refusal
from itembank.exchange.item_tables import read_items
from itembank.exchange.records import ResponseBatch
from itembank.exchange.response_tables import read_response_files
from itembank.models import AuditEvent, Role, Sitting
from itembank.models.sittings import NOT_REACHED, OMITTED
from tests import factories, reference
from tests.files import refused_cells, upload

RESPONSES = "candidate,q1,q2,q3\n007,1,0,-\n1e5,NA,1.0,NR\nNA,,,\n"


def load(bank, text, code="spring", *, actor=OPERATOR, create_items=True, **options):
    files = {name: upload(options.pop(name)) for name in ("candidates", "roles", "times") if name in options}
    batch = read_response_files(upload(text), **files)
    return import_responses(actor, bank, code, batch, create_items=create_items, **options)


def add_items(bank, text, **options):
    import_items(OPERATOR, bank, read_items(upload(text)), **options)


def stored(field="answers", **lookup):
    return dict(Sitting.objects.filter(**lookup).values_list("candidate__code", field))


def matrix(administration):
    scores = load_responses([administration]).scores
    dense = np.full((len(scores.starts) - 1, scores.items.max() + 1), -1)
    dense[np.repeat(np.arange(len(dense)), np.diff(scores.starts)), scores.items] = scores.values
    return dense


def test_ids_stay_as_typed_and_the_ways_of_not_answering_stay_apart(bank):
    done = load(bank, RESPONSES, held_on=date(2026, 3, 1))
    assert (done.sittings, done.responses, done.created, done.created_items) == (3, 5, 3, 3)
    assert stored(sat_at__date=date(2026, 3, 1)) == {"007": [1, 0, OMITTED], "1e5": [1, NOT_REACHED], "NA": []}


def test_the_same_responses_delivered_twice_are_stored_once(bank):
    load(bank, RESPONSES + "007,1,0,-\n")
    events = AuditEvent.objects.count()
    done = load(bank, "CANDIDATE;Q3;Q2;Q1\n1e5;NR;1;\n007;-;0;1\n")
    assert (done.sittings, done.created, Sitting.objects.count(), AuditEvent.objects.count()) == (2, 0, 3, events)
    assert load(bank, RESPONSES + "new,0,0,0\n").created == 1
    assert "repeat those of spring" in load(bank, RESPONSES, "copy").warnings[0]


def test_changed_answers_are_refused(bank):
    load(bank, RESPONSES)
    changed = "candidate,q1,q2,q3\nnew,1,1,1\n007,1,1,\n"
    assert refused_cells(load, bank, changed) == [(3, "q2", "1"), (3, "q3", "")]
    assert (Sitting.objects.count(), bank.candidates.count()) == (3, 3)


def test_every_bad_cell_is_listed_and_nothing_stored(bank):
    add_items(bank, "item,max_score,key,options\nrating,4,,\nchoice,,B,4\n")
    factories.add_parameters(bank, factories.binary_items([0.0]))
    text = """candidate,rating,choice,I0001,new
a,5,E,2,A
b,4,1,0.5,-1
c,1,b,1,101
c,1,b,0,1
,1,b,0,1
"""
    assert set(refused_cells(load, bank, text)) == {
        *[(2, "rating", "5"), (2, "choice", "E"), (2, "I0001", "2"), (2, "new", "A")],
        *[(3, "choice", "1"), (3, "I0001", "0.5"), (3, "new", "-1"), (4, "new", "101")],
        *[(5, "candidate", "c"), (6, "candidate", "")],
    }
    assert (bank.items.count(), bank.administrations.count(), bank.candidates.count()) == (3, 0, 0)


def test_unknown_items_are_refused_unless_they_may_be_created(bank):
    assert refused_cells(load, bank, "candidate,q1\na,1\nb,0\n", create_items=False) == [(None, "q1", None)]


def test_a_row_that_lost_a_cell_is_refused_unless_all_empty_ends_are_left_out(bank):
    assert refused_cells(load, bank, "candidate,q1,q2\na,1,0\nb,1\n") == [(3, None, None)]
    assert load(bank, "candidate,q1,q2\na,1,0\nb,1\nc,0\n").responses == 4


def test_scores_that_look_like_codes_or_ratings_bring_warnings(bank):
    missing_code, from_one = load(bank, "candidate,q1,q2\na,0,1\nb,1,2\nc,9,3\n").warnings
    assert "q1 (9)" in missing_code
    assert "nobody has 0 on q2" in from_one


def test_only_a_closing_run_of_omissions_is_not_reached(bank):
    load(bank, "candidate,q1,q2,q3,q4\na,-,1,-,-\nb,0,-,,NR\nc,-,-,-,0\n", trailing_not_reached=True)
    assert stored() == {
        "a": [OMITTED, 1, NOT_REACHED, NOT_REACHED],
        "b": [0, NOT_REACHED, NOT_REACHED],
        "c": [OMITTED, OMITTED, OMITTED, 0],
    }


def test_a_form_gives_the_order_and_roles_and_its_scored_items_are_presented_to_all(bank):
    items = factories.add_items(bank, ["q1", "q2", "q3", "other"])
    form, _ = import_form(OPERATOR, bank, "F", {"q3": "scored", "q2": "pretest", "q1": "anchor"})
    text = "candidate,q1,q2,q3\na,1,0,-\nb,,,1\n"
    done = load(bank, text, form=form, times="candidate,q1,q2,q3\na,10,20.5,\n")
    assert done.warnings == ["There are no times for b."]
    assert stored() == {"a": [OMITTED, 0, 1], "b": [1, NOT_REACHED]}
    assert stored("revisions")["b"] == [items["q3"].live_id, items["q1"].live_id]
    assert (stored("pretest_positions"), stored("seconds")) == ({"a": [1], "b": []}, {"a": [None, 20.5, 10], "b": []})
    assert load(bank, text).created == 0
    assert refused_cells(load, bank, "candidate,q1,other\nc,1,1\n") == [(None, "other", None), (None, None, None)]
    with pytest.raises(Refusal, match="other roles to q1"):
        load(bank, text, roles="item,status\nq1,pretest\n")
    with pytest.raises(Refusal, match="another date"):
        load(bank, text, held_on=date(2020, 1, 1))


def test_candidates_added_later_get_the_same_roles_and_revisions(bank):
    add_items(bank, "item,key\nq1,A\nq2,B\n")
    load(bank, "candidate,q1,q2\na,A,b\n", roles="item,status\nq1,scored\nq2,pretest\nq9,pretest\n")
    add_items(bank, "item,key\nq1,C\n")
    load(bank, "candidate,q1,q2\nb,a,A|b\n")
    assert (stored(), stored("pretest_positions")) == ({"a": ["A", "B"], "b": ["A", "A|B"]}, {"a": [1], "b": [1]})
    assert stored("revisions")["a"] == stored("revisions")["b"]


def test_a_key_that_awaits_review_marks_letters(bank):
    factories.add_items(bank, ["q1"])
    add_items(bank, "item,stem,option_a,option_b,key\nq1,Why?,x,y,B\n")
    load(bank, "candidate,q1\na,B\nb,A\n")
    assert matrix(bank.administrations.get()).tolist() == [[1], [0]]


def test_attempts_are_given_or_counted(bank):
    people = "candidate,Country,attempt\na,NA,4+\nb,007,\nabsent,x,never\n"
    load(bank, "candidate,q1\na,1\nb,0\n", held_on=date(2026, 3, 1))
    assert load(bank, "candidate,q1\na,1\nb,0\n", candidates=people).updated_candidates == 2
    assert dict(bank.candidates.values_list("code", "attributes")) == {
        "a": {"country": "NA", "attempt": "4+"},
        "b": {"country": "007"},
    }
    load(bank, "candidate,q1\na,0\nb,1\nc,1\n", "autumn", held_on=date(2026, 9, 1))
    assert stored("attempt", administration__code="autumn") == {"a": 5, "b": 2, "c": 1}


def test_an_attempt_that_is_not_a_number_from_one_is_counted_with_a_warning(bank):
    done = load(bank, "candidate,q1\na,1\nb,0\n", candidates="candidate,attempt\na,0\n")
    assert stored("attempt") == {"a": 1, "b": 1}
    assert ["no row for b" in done.warnings[0], "attempt is 0" in done.warnings[1]] == [True, True]


def test_the_candidate_may_stand_in_any_column(bank):
    load(bank, ",q1,candidate,q2,\n1,0,a,1,\n2,,b,0,\n")
    assert stored() == {"a": [0, 1], "b": [0]}
    assert stored("revisions")["b"] == [bank.items.get(code="q2").live_id]


def test_bad_times_are_refused(bank):
    times = "candidate,q1,q2\na,-3,soon\n"
    assert refused_cells(load, bank, "candidate,q1,q2\na,1,0\n", times=times) == [(2, "q1", "-3"), (2, "q2", "soon")]


def test_arrays_are_stored_as_given(bank):
    scores = np.random.default_rng(0).integers(-1, 3, (40, 7))
    batch = ResponseBatch.from_scores([f"c{row}" for row in range(40)], list("abcdefg"), scores)
    import_responses(OPERATOR, bank, "spring", batch, create_items=True, adaptive=True)
    assert np.array_equal(matrix(bank.administrations.get(is_adaptive=True)), scores)


def test_real_letters_score_as_the_reference_does(bank, command):
    command("import_items", bank.code, reference.path("sat12/items.csv"))
    done = command("import_responses", bank.code, "sat12", reference.path("sat12/responses.csv"))
    assert (done["sittings"], done["responses"]) == (600, 600 * 32)
    assert np.array_equal(matrix(bank.administrations.get()), reference.scores("sat12/responses.csv")[1])


def test_a_real_exam_with_its_candidates_roles_and_times(bank, command):
    others = {"--candidates": "candidates.csv", "--roles": "item-roles.csv", "--times": "times.csv"}
    options = [part for option, name in others.items() for part in (option, reference.path(f"credential/{name}"))]
    command("import_responses", bank.code, "a", reference.path("credential/autumn.csv"), "--create-items", *options)
    responses = load_responses([bank.administrations.get()], with_times=True)
    first = bank.candidates.get(pk=responses.candidate_ids[0])
    times = next(row for row in reference.records("credential/times.csv") if row["candidate"] == first.code)
    assert responses.seconds[:105].tolist() == [float(times[code]) for code in responses.codes]
    assert (bank.candidates.count(), max(stored("attempt").values())) == (818, 4)


def test_a_voided_sitting_leaves_the_analyses_and_stays_voided(bank, command):
    load(bank, RESPONSES)
    sitting = Sitting.objects.get(candidate__code="007")
    with pytest.raises(CommandError, match="reason"):
        command("void_sitting", sitting.pk, "--reason", " ")
    command("void_sitting", sitting.pk, "--reason", "Impersonation")
    assert load(bank, RESPONSES).created == 0
    assert sitting.pk not in load_responses([bank.administrations.get()]).sitting_ids
    assert AuditEvent.objects.get(action="void sitting").reason == "Impersonation"


def test_a_test_developer_may_not_import_responses(bank, member):
    with pytest.raises(Forbidden):
        load(bank, RESPONSES, actor=member(bank, Role.TEST_DEVELOPER))


def test_a_column_of_totals_does_not_become_an_item(bank):
    text = "candidate,q1,q2,Total Score\na,1,1,2\nb,0,1,1\n"
    with pytest.raises(Refusal, match="column Total Score: this looks like a column of totals"):
        load(bank, text)
    assert not bank.items.exists()
    add_items(bank, "item\nTotal Score\n")
    assert load(bank, text).items == 3


def test_candidates_whose_codes_a_spreadsheet_rounded_are_not_merged(bank):
    with pytest.raises(Refusal, match="a spreadsheet has rounded this code") as refused:
        load(bank, "candidate;q1\n1.23457E+11;1\n1.23457E+11;1\n4,5E+15;0\n123456789012;1\n12E+11;1\n")
    assert [problem.row for problem in refused.value.problems] == [2, 3, 4]
