"""A real licensure exam, from its response files to a pool's report, through the commands alone."""

import csv
import io
import json

import pytest
from django.core.management import call_command

from tests import reference

RULES = """cut = -1.0
min_items = 20
max_items = 40
estimator = "owen-ml"
randomesque = 5
stop = { rule = "confidence", z = 1.65 }
"""


def printed(*arguments):
    output, errors = io.StringIO(), io.StringIO()
    call_command(*arguments, stdout=output, stderr=errors)
    return output.getvalue(), errors.getvalue()


def test_two_administrations_become_one_scale_and_a_studied_pool(command, tmp_path):
    folder, expected = reference.path("credential"), reference.expected("credential")["split"]["2pl"]
    command("create_bank", "licence")
    for season in ("spring", "autumn"):
        files = folder / f"{season}.csv", "--candidates", folder / "candidates.csv"
        stored = command("import_responses", "licence", season, *files, "--create-items")
        assert (stored["sittings"], stored["responses"]) == (818, 818 * 105)

    spring = command("calibrate", "licence", "spring", "--model", "2pl")
    assert (spring["converged"], spring["link"], spring["approved"]) == (True, None, False)
    assert spring["log_likelihood"] == pytest.approx(expected["spring"]["log_likelihood"], abs=0.01)
    command("approve", spring["run"])
    autumn = command("calibrate", "licence", "autumn", "--model", "2pl", "--flagged-anchors", "keep", "--approve")
    link = expected["linking"]["stocking_lord"]
    assert (autumn["link"]["slope"], autumn["link"]["intercept"]) == pytest.approx((link["A"], link["B"]), abs=0.005)

    table, _ = printed("export_parameters", "licence")
    slopes = {row["item"]: float(row["a"]) for row in csv.DictReader(io.StringIO(table))}
    # Spring comes last, since anchors keep the bank's values.
    on_scale = {
        row["item"]: float(row["a"]) / stretch
        for season, stretch in (("autumn", link["A"]), ("spring", 1))
        for row in reference.records(f"credential/expected-{season}-2pl.csv")
        if row["item"] not in spring["held_back"] + autumn["held_back"]
    }
    assert slopes == pytest.approx(on_scale, abs=0.002)

    rules, pool, report = (tmp_path / name for name in ("rules.toml", "pool.csv", "report.html"))
    rules.write_text(RULES)
    pool.write_text(table)
    command("create_exam", "licence", "adaptive", rules)
    assert command("import_pool", "adaptive", "whole", pool)["items"] == len(slopes)
    output, progress = printed("compare_pools", "adaptive", "--replications", "10", "--html", report, "--json")
    study = json.loads(output)
    assert study["verdict"] == "comparable"
    pass_rate = study["pools"]["whole"]["pass_rate"]
    assert (len(pass_rate), pass_rate[0], pass_rate[-1]) == (81, 0, 1)
    assert "Pool whole was studied alone" in report.read_text(encoding="utf-8")
    assert "%" in progress
