from datetime import date

import numpy as np
import pytest
from django.core.management import CommandError

from itembank.actors import OPERATOR
from itembank.models import Run
from itembank.models.exams import standard_in_force
from itembank.reports.files import export_report
from tests.analysis.scoring.programme import ITEMS, A, add_form, read_rows, sit
from tests.factories import add_parameters

MINDS = {"J1": 0.2, "J2": 0.3, "J3": 0.4}


@pytest.fixture
def set_standard(bank, command, tmp_path):
    """set_standard(lines of a ratings file, options...)"""
    add_parameters(bank, ITEMS)
    sit(add_form(bank, "A", A.codes), "spring", A, np.linspace(-2, 2, 100))

    def run(lines, *options):
        (tmp_path / "ratings.csv").write_text("\n".join(lines))
        found = command("set_standard", "nursing", *([tmp_path / "ratings.csv"] if lines else []), *options)
        export_report(OPERATOR, Run.objects.get(pk=found["run"]), "json")
        return found

    return run


def test_angoff_ratings_become_a_dated_standard_once_approved(bank, command, set_standard):
    lines = ["judge,item,rating,round", "J1,I0001,0.01,1"]
    for judge, theta in MINDS.items():
        lines += [f"{judge},{code},{p},2" for code, p in zip(A.codes, A.expected_scores([theta])[0], strict=True)]
    found = set_standard(lines, "--administration", "spring", "--from", "2021-03-01")
    assert (found["cut"], found["se"]) == pytest.approx((0.3, 0.1 / 3**0.5), abs=0.001)
    assert not bank.standards.exists()
    command("approve", found["run"])
    assert standard_in_force(bank, None, date(2021, 2, 28)) is None
    assert standard_in_force(bank, None, date(2021, 3, 1)).cut == found["cut"]
    assert command("score", "nursing", "spring")["pass_rate"] == found["pass_rate"]


def test_ratings_may_have_a_column_for_each_item_with_gaps(set_standard):
    rows = [[judge, "", *map(str, A.expected_scores([theta])[0, 1:])] for judge, theta in MINDS.items()]
    lines = [",".join(row) for row in [["Judge", *A.codes], *rows]]
    assert set_standard(lines, "--form", "A")["cut"] == pytest.approx(0.3, abs=0.001)


def test_bookmarks_refer_to_the_exported_booklet(command, set_standard, tmp_path):
    command("export_booklet", "nursing", "A", tmp_path / "booklet.csv")
    found = set_standard(["judge,page", "J1,10", "J2,14", "J3,25"], "--form", "A", "--cut", 0.5)
    assert found["panel_cut"] == float(read_rows(tmp_path / "booklet.csv")[13]["theta"])
    assert found["cut"] == 0.5


def test_a_new_standard_keeps_the_reported_scale_and_an_exam_has_its_own(bank, set_standard):
    exam = bank.exams.create(code="rn")
    assert set_standard([], "--cut=0", "--slope=50", "--passing-score=400", "--approve")["passing_score"] == 400
    assert set_standard([], "--cut=0.2")["passing_score"] == 410
    assert set_standard([], "--cut=0.2", "--exam=rn", "--approve")["passing_score"] == 52
    assert [standard_in_force(bank, owner, date.max).cut for owner in (None, exam)] == [0, 0.2]


def test_refusals_store_nothing(bank, set_standard):
    for lines, options, message in [
        ([], [], "ratings, or a cut"),
        (["judge,item,rating", "J1,I0001,65"], [], "from 0 to 1"),
        (["judge,item,rating", "J1,I0001,high"], [], "row 2, column rating, value 'high'"),
        (["judge,item,rating", "J1,I0001,0.5", "J1,I0001,0.6"], [], "already rated"),
        (["judge,item,rating", "J1,I0050,0.5"], ["--form=A"], "not scored items of A: I0050"),
        (["judge,item,rating", "J1,Q,0.5"], [], "no approved parameters: Q"),
        (["judge,page", "J1,3"], [], "need the form"),
        (["judge,page", "J1,31"], ["--form=A"], "from 1 to 30"),
        ([], ["--cut=0", "--floor=60"], "above the scale's floor"),
        ([], ["--cut=0", "--passing-score=70.5"], "cannot show 70.5"),
        ([], ["--cut=0", "--level=Good"], "levels.0.cut"),
        ([], ["--cut=nan"], "finite"),
    ]:
        with pytest.raises(CommandError, match=message):
            set_standard(lines, *options, "--approve")
    assert not bank.runs.filter(kind="standard").exists()
