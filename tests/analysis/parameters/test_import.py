import csv
import io

import numpy as np
import pytest
from django.core.management import call_command
from scipy.special import expit, softmax

from analysis import irt
from analysis.loading.parameters import load_current
from analysis.parameters.actions import import_parameters
from analysis.parameters.tables import read_parameters
from itembank.actions.item_import import import_items
from itembank.actions.parameters import hold_back
from itembank.actors import OPERATOR
from itembank.errors import Forbidden, Refusal
from itembank.exchange.item_tables import read_items
from itembank.models import AuditEvent, Role
from itembank.runs.kinds import RUN_KINDS
from tests import reference
from tests.files import refused_cells, saved, upload

TABLE = "item,model,a,b,c,se_b,n,content\n007,rasch,1,0.5,0,0.1,300,care\nNA,Rasch,,-1,,,,safety\n"
THETA = np.linspace(-3, 3, 7)


def load(bank, text, *, actor=OPERATOR, create_items=True, approve=False, **options):
    batch = read_parameters(upload(text), **options)
    return import_parameters(actor, bank, batch, create_items=create_items, approve=approve)


def curves(text, **options):
    batch = read_parameters(upload(text), **options)
    assert not batch.problems
    return irt.Items(batch.items).probabilities(THETA)[:, 0]


def exported(*arguments):
    output = io.StringIO()
    call_command("export_parameters", *map(str, arguments), stdout=output)
    return output.getvalue()


def test_parameters_stay_proposed_until_approved(bank, command, tmp_path):
    done = command("import_parameters", bank.code, saved(tmp_path, TABLE), "--create-items")
    assert (done["items"], done["created"], done["approved"], len(load_current(bank).items)) == (2, 2, False, 0)
    command("approve", done["run"])
    assert exported(bank.code).splitlines() == [
        "item,model,a,b,c,se_b,n,content",
        "007,rasch,1.0,0.5,0.0,0.1,300,care",
        "NA,rasch,1.0,-1.0,0.0,,,safety",
    ]


def test_a_repeat_changes_nothing(bank):
    first = load(bank, TABLE)
    assert (load(bank, TABLE, approve=True).run, len(load_current(bank).items)) == (first.run, 2)
    part = "\n".join(exported(bank.code).splitlines()[:2])
    events = AuditEvent.objects.count()
    for text in (TABLE, part):
        again = load(bank, text, approve=True)
        assert (again.run, again.created, AuditEvent.objects.count()) == (first.run, 0, events)


def test_superseded_values_can_be_brought_back(bank):
    for text in (TABLE, "item,model,a,b\n007,2pl,1.2,0.9\n", TABLE):
        done = load(bank, text, approve=True)
    assert (done.created, load_current(bank).items["007"].values["b"]) == (2, 0.5)
    report = RUN_KINDS[done.run.kind].runner.report(done.run)
    assert "2 of them replace" in report.summary.text


def test_a_run_exports_each_version_once_with_its_status(bank, command):
    run = load(bank, TABLE).run
    hold_back(OPERATOR, run, ["NA"], "Doubtful")
    command("approve", run.pk)
    import_items(OPERATOR, bank, read_items(upload("item,key\n007,A\n")))
    text = exported(bank.code, "--run", run.pk)
    statuses = [(row["item"], row["status"]) for row in csv.DictReader(io.StringIO(text))]
    assert statuses == [("007", "current"), ("NA", "held-back")]
    assert len(exported(bank.code).splitlines()) == 2
    assert [item.code for item in read_parameters(upload(text)).items] == ["007"]


def test_real_mixed_parameters_come_back_exactly(bank, command):
    command("import_parameters", bank.code, reference.path("naep/parameters.csv"), "--create-items", "--approve")
    back = irt.Items.from_records(csv.DictReader(io.StringIO(exported(bank.code))))
    assert list(back) == list(reference.items("naep/parameters.csv"))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('"","a1","d","g","u"\n"q",1.7,-0.85,0.2,1\n', {}),
        ("item,model,a,d,c\nq,3PL,1.7,-0.85,0.2\n", {}),
        ("item,model,a,b,c,d\nq,3pl,1.7,0.5,0.2,1\n", {}),
        ("item,model,a,b,c\nq,3pl,1,0.5,0.2\n", {"scaling_constant": 1.7}),
        ("item,model,a1,d,g\nq,3pl,1,-0.5,0.2\n", {"scaling_constant": 1.7}),
        ("item,model,a,b,c,D\nq,3pl,1,0.5,0.2,1.7\n", {}),
        ("item,model,a,b,c,scaling constant\nq,3pl,1,0.5,0.2,1.7\n", {"scaling_constant": 1.7}),
        ("Form X (D = 1,7)\nitem;model;a;b;c\nq;3pl;1;0,5;0,2\n", {}),
    ],
)
def test_intercepts_and_the_normal_metric_are_converted(text, options):
    assert curves(text, **options)[:, 1] == pytest.approx(0.2 + 0.8 * expit(1.7 * (THETA - 0.5)))


def test_polytomous_intercepts_keep_their_curves():
    graded = curves("item,model,a1,d1,d2\nq,graded,1.5,1,-0.5\n")
    assert graded[:, :0:-1].cumsum(axis=1) == pytest.approx(expit(1.5 * THETA[:, None] + [-0.5, 1]))
    partial = curves("item,model,a1,ak0,ak1,ak2,d0,d1,d2\nq,gpcm,1.5,0,1,2,0,1,-0.5\n")
    assert partial == pytest.approx(softmax(1.5 * THETA[:, None] * [0, 1, 2] + [0, 1, -0.5], axis=1))


def test_a_rasch_item_on_the_normal_metric_has_a_slope():
    (item,) = read_parameters(upload("item,model,b,se_b\nq,rasch,1,0.1\n"), scaling_constant=1.7).items
    assert (item.model, item.values, item.errors) == ("2pl", {"a": 1.7, "b": 1, "c": 0}, {"b": 0.1})


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("item,model,a,b,c,d\nq,3pl,1,0,0.2,0.9\n", "d"),
        ("item,a1,d,g,u\nq,1,0,0.2,0.9\n", "u"),
        ("item,a1,a2,d\nq,1,0.7,0\n", "a2"),
        ("item,model,a,c\nq,3pl,1.2,0.4\n", "b"),
        ("item,model,a,d1,d2\nq,gpcm,1,-1,1\n", "d1"),
        ("item,model,a,b,d0,d1,d2\nq,gpcm,1,0.3,0,1,-1\n", "d1"),
        ("item,discrim,b\nq,1.4,0\n", "model"),
    ],
)
def test_what_could_be_misread_is_refused(bank, text, column):
    assert column in [place[1] for place in refused_cells(load, bank, text)]


def test_the_file_and_the_user_must_agree_on_the_metric(bank):
    with pytest.raises(Refusal, match="was told 1"):
        load(bank, "item,model,a,b,D\nq,2pl,1,0,1.7\n", scaling_constant=1.0)
    with pytest.raises(Refusal, match="above 0"):
        load(bank, TABLE, scaling_constant=float("nan"))


def test_every_problem_is_listed_and_nothing_stored(bank):
    import_items(OPERATOR, bank, read_items(upload("item,max_score\nq1,\nq2,\nessay,3\n")))
    text = "item,model,A,b,c\nq1,2pl,x,0,\nq2,3pl,1,,1.50\nessay,2pl,1,0,\nnew,2pl,1,0,\nq1,2pl,1,0,\n"
    assert refused_cells(load, bank, text, create_items=False) == [
        (2, "A", "x"),
        (3, "b", ""),
        (3, "c", "1.50"),
        (4, "model", "2pl"),
        (5, "item", "new"),
        (6, "item", "q1"),
    ]
    assert not bank.runs.exists()


def test_implausible_values_are_imported_with_a_warning(bank):
    steep, flat, far = load(bank, "item,model,a,b\nq1,2pl,42.8,0\nq2,2pl,0.017,53.6\nq3,2pl,1,0\n").run.warnings
    assert ("q1 (42.8)" in steep, "q2 (0.017)" in flat, "q2 (53.6)" in far) == (True, True, True)


def test_a_test_developer_may_not_import_parameters(bank, member):
    with pytest.raises(Forbidden):
        load(bank, TABLE, actor=member(bank, Role.TEST_DEVELOPER))


def test_a_new_code_that_differs_only_in_case_is_named(bank):
    load(bank, TABLE)
    assert load(bank, "item,model,b,content\nna,rasch,0,Care\n").run.warnings == [
        "These differ only in case, and are kept as separate items: NA and na.",
        "These differ only in case, and are kept as separate content codes: Care and care.",
    ]
