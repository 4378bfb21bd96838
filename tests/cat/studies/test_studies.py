import numpy as np
import pytest
from django.core.management import CommandError
from django.urls import reverse

from cat.engine import Rules
from cat.pools.actions import create_exam
from itembank.actions.form_import import import_form
from itembank.actors import OPERATOR
from itembank.admin.pages import page_url
from itembank.models import ItemRole, Role, Run
from itembank.reports.files import export_report
from itembank.runs.lifecycle import run_now
from tests.factories import add_administration, binary_items

FORM = binary_items(np.linspace(-2, 2, 40), a=1.5, prefix="C")


def report_of(reply):
    return export_report(OPERATOR, Run.objects.get(pk=reply["run"]), "json").decode()


@pytest.fixture
def spring(exam):
    rng = np.random.default_rng(0)
    form = import_form(OPERATOR, exam.bank, "paper", dict.fromkeys(FORM.codes, ItemRole.SCORED))[0]
    scores = rng.random((200, 40)) < FORM.probabilities(rng.normal(size=200))[:, :, 1]
    return add_administration(exam.bank, "spring", FORM.codes, scores.astype(int), form=form)


def test_a_design_study_compares_each_combination(exam, command):
    varied = ["--vary", "max_items = [4, 12]", "--vary", "prior.sd = [2.0]"]
    reply = command("design_study", "rn", "A", *varied, "--replications", 200)
    assert {each["name"]: round(each["length"]) for each in reply["conditions"]} == {
        "As it is": 8,
        "max_items = 4; prior.sd = 2.0": 4,
        "max_items = 12; prior.sd = 2.0": 12,
    }
    assert "The most accurate of the others is max_items = 12" in report_of(reply)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("stopping", "stop = sprt"),
        ("pool-size", "pool_size = 20"),
        ("cut", "cut = 0.6"),
        ("smallest-pool", "is the least that keeps"),
        ("shortest-test", "is the least that keeps"),
    ],
)
def test_each_ready_question_has_its_report(exam, command, question, words):
    target = ["--accuracy", 0.8] * ("est" in question)
    assert words in report_of(command("design_study", "rn", "--question", question, "--replications", 200, *target))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["design_study", "rn"], "choose a question"),
        (["design_study", "rn", "--vary", "estimator = [eap]"], "not valid TOML"),
        (["design_study", "rn", "--vary", "cut = [9.0]", "--background"], "With cut = 9.0"),
        (["stress_study", "rn", "--scenario", "leak share=5"], "share: Input should be less than or equal to 1"),
        (["find_exposure", "rn"], "has no exposure control"),
        (["trace_test", "rn", "Z", "--theta", 0], "There is no pool 'Z'"),
    ],
)
def test_a_refused_study_stores_nothing(exam, command, arguments, message):
    with pytest.raises(CommandError, match=message):
        command(*arguments)
    assert not exam.runs.exists()


def test_a_stress_study_gives_each_scenario_a_verdict(exam, command):
    reply = command("stress_study", "rn", "--scenario", "Leak share = 0.5, known_by=1", "--replications", 300)
    (leak,) = reply["scenarios"]
    assert (leak["verdict"], leak["pass_rate_change"] > 0.1) == ("not comparable", True)
    assert "comparable in 0 of 1 scenarios" in report_of(reply)


def test_real_answers_are_replayed_and_the_form_is_compared(spring, command):
    whole = command("post_hoc", "rn", "spring", "--change", "max_items = 99")
    assert (whole["length"], whole["same_decision"], whole["correlation"]) == pytest.approx((40, 1, 1))
    short = command("post_hoc", "rn", "spring")
    assert short["length"] == 8
    assert 0.8 < short["same_decision"] < 1
    assert "in place of 40" in report_of(short)
    compared = command("compare_with_form", "rn", "paper", "--replications", 300)
    assert compared["fixed"]["reliability"] > compared["adaptive"]["reliability"]
    assert "Outside the tolerance" in report_of(compared)


def test_exposure_parameters_hold_once_they_are_approved(exam, command, rules_toml):
    create_exam(OPERATOR, exam.bank, "rn", Rules.from_toml(rules_toml).changed(exposure={"max_rate": 0.35}))
    found, twin = (command("find_exposure", "rn", "A", "--simulees", 3000) for _ in range(2))
    assert "is held" in report_of(found)
    with pytest.raises(CommandError, match="find_exposure rn A"):
        command("compare_pools", "rn", "A")
    command("approve", found["run"])
    assert command("compare_pools", "rn", "A")["pools"]["A"]["highest_exposure"] < 0.385
    with pytest.raises(CommandError, match="have changed since"):
        command("approve", twin["run"])


def test_a_trace_says_why_each_item_was_chosen(exam, command, client, member):
    test = command("trace_test", "rn", "A", "--theta", 1.5, "--examinee", 3)
    assert [step["reason"].split()[0] for step in test["steps"]] == ["care", "safety"] * 4
    client.force_login(member(exam.bank, Role.AUDITOR).user)
    url = reverse("admin:trace_test", args=[exam.pools.get(code="A").pk])
    assert f"an estimate of {test['theta']:.3f}" in client.get(url, {"theta": 1.5, "examinee": 3}).text
    assert "Enter a number" in client.get(url, {"theta": "high"}).text


@pytest.mark.parametrize(
    ("kind", "typed"),
    [
        ("design_study", {"vary": "pool_size = [30]\r\nrandomesque = [1, 5]", "replications": 5}),
        ("stress_study", {"scenarios": "errors times=1.0 assumed=0.1\r\n\r\ndrift", "replications": 5}),
        ("form_comparison", {"form": "paper", "replications": 5}),
        ("post_hoc", {"exam": "rn", "administration": "spring", "changes": "content = {}"}),
    ],
)
def test_each_study_starts_from_a_page(exam, spring, client, member, kind, typed):
    actor, pool = member(exam.bank, Role.PSYCHOMETRICIAN), exam.pools.first()
    client.force_login(actor.user)
    start = reverse("admin:start_run", args=[exam.bank.code, kind])
    assert start in client.get(page_url(exam)).text
    assert client.post(start, {"pool": pool.pk, **typed}).status_code == 302
    run = run_now(actor, exam.bank, kind, exam.runs.get().settings)
    assert "How the study was run" in client.get(page_url(run)).text
