import numpy as np
import pytest
from django.core.management import CommandError
from django.urls import reverse

from cat.comparability.assumptions import stale_pools
from cat.comparability.report import study_report
from cat.engine import Rules
from cat.pools.actions import create_exam, freeze_pool
from itembank.actions.scoring_rules import correct_key
from itembank.actors import OPERATOR
from itembank.models import Remedy, Result, Role, Run
from itembank.runs.worker import work
from tests import reference
from tests.factories import add_administration, add_parameters, binary_items


def study(command, *arguments):
    reply = command("compare_pools", "rn", *arguments)
    return reply, Run.objects.get(pk=reply["run"])


def test_equal_pools_are_comparable_with_a_report_that_says_so_first(exam, command, tmp_path):
    reply, run = study(command, "--html", tmp_path / "report.html")
    assert (reply["verdict"], reply["failed_criteria"], list(reply["pools"])) == ("comparable", [], ["A", "B"])
    pool = reply["pools"]["A"]
    assert {len(pool[key]) for key in ("theta", "bias", "empirical_se", "analytical_se", "length", "pass_rate")} == {13}
    assert all(0.5 < pool[key] < 1 for key in ("reliability", "decision_accuracy", "decision_consistency"))
    assert [share["mean"] for share in pool["content_shares"]] == [0.5, 0.5]
    assert study_report(run).summary.text.startswith("Comparable.")
    assert "Content shares achieved" in (tmp_path / "report.html").read_text()


def test_the_report_names_the_criteria_and_pools_that_fail(exam, command):
    freeze_pool(OPERATOR, exam, "easy", [f"C{number:04}" for number in range(1, 13)])
    freeze_pool(OPERATOR, exam, "care", [f"C{number:04}" for number in range(1, 40, 2)])
    reply, run = study(command, "A", "easy", "--replications", 300)
    assert (reply["verdict"], reply["tests"]) == ("not comparable", 2 * 2 * 13 * 300)
    assert "overlap between candidates (A and easy)" in study_report(run).summary.text
    reply, run = study(command, "care", "--replications", 5)
    assert reply["verdict"] == "not comparable"
    assert "Pool care could not meet the blueprint" in study_report(run).summary.text


def test_a_pools_results_depend_on_the_seed_but_not_on_the_other_pools(exam, command):
    both, alone, reseeded = (study(command, *more, "--replications", 20)[0] for more in ([], ["B"], ["B", "--seed", 1]))
    assert both["pools"]["B"] == alone["pools"]["B"] != reseeded["pools"]["B"]
    assert (both["verdict"], alone["verdict"]) == ("undecided", "comparable")


def test_evidence_goes_stale_only_when_what_was_simulated_changes(exam, command, rules_toml):
    _, run = study(command, "--replications", 2)
    items = exam.bank.items
    add_parameters(exam.bank, binary_items([0.3], a=1.1, prefix="A"))
    items.filter(code="C0001").update(blocked_reason="Leaked")
    create_exam(OPERATOR, exam.bank, "rn", Rules.from_toml(rules_toml + "tolerances = { overlap = 0.2 }"))
    assert stale_pools(run) == ["A", "B"]
    create_exam(OPERATOR, exam.bank, "rn", Rules.from_toml(rules_toml))
    assert stale_pools(run) == []
    items.filter(code="B0001").update(blocked_reason="Leaked")
    assert "stale for B" in study_report(run).summary.text
    correct_key(OPERATOR, items.get(code="A0002").live, Remedy.DROP, reason="Two right answers")
    assert stale_pools(run) == ["A", "B"]

    reply, _ = study(command, "--replications", 2)
    assert [pool["items"] for pool in reply["pools"].values()] == [39, 39]
    assert "In A, 1 of the items had newer parameters approved after it was frozen." in reply["warnings"]


def test_weights_come_from_the_exams_latest_results_once_there_are_enough(exam, command):
    sittings = list(add_administration(exam.bank, "live", ["A0001"], np.ones((100, 1)), exam=exam).sittings.all())
    Result.objects.bulk_create(Result(sitting=sitting, theta=-1.0) for sitting in sittings[1:])
    assert study(command, "--replications", 2)[0]["weights"]["mean"] == 0
    Result.objects.bulk_create(Result(sitting=sitting, theta=1.0) for sitting in sittings[:75])
    weights = study(command, "--replications", 2)[0]["weights"]
    assert (weights["mean"], weights["empirical"][4], weights["empirical"][8]) == (0.5, 0.25, 0.75)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["Z"], "no pool 'Z'"), (["--replications", 0], "replications"), (["--seed", -1], "seed")],
)
def test_bad_requests_are_refused(exam, command, arguments, message):
    with pytest.raises(CommandError, match=message):
        study(command, *arguments)
    assert not exam.runs.exists()


def test_a_study_starts_from_a_page_and_is_listed_on_its_exam(exam, client, member):
    client.force_login(member(exam.bank, Role.PSYCHOMETRICIAN).user)
    form = {"exam": "rn", "pools": [exam.pools.get(code="B").pk], "replications": 10}
    client.post(reverse("admin:start_run", args=["nursing", "comparability"]), form)
    run = exam.runs.get()
    work(run.pk)
    assert "Pool B was studied alone" in client.get(reverse("admin:itembank_run_change", args=[run.pk])).text
    assert "Latest comparability studies" in client.get(reverse("admin:itembank_exam_change", args=[exam.pk])).text


def test_a_real_three_parameter_bank_is_simulated_into_a_report(bank, command):
    items = reference.items("tcals/parameters.csv")
    add_parameters(bank, items, content=[row["content"] for row in reference.records("tcals/parameters.csv")])
    exam = create_exam(OPERATOR, bank, "rn", Rules(cut=-0.5, max_items=20, estimator="ml"))[0].exam
    freeze_pool(OPERATOR, exam, "all", items.codes)
    reply, run = study(command, "--replications", 30)
    assert reply["verdict"] == "comparable"
    assert reply["pools"]["all"]["decision_accuracy"] > 0.9
    titles = [getattr(block, "title", "") for section in study_report(run).sections for block in section.blocks]
    assert "Information in Audio1" in titles
