import numpy as np
import pytest
from django.core.management import CommandError

from analysis.assembly.program import Program
from itembank.models import WritingNeed
from tests import reference
from tests.factories import add_items, add_parameters, binary_items


def test_blueprints_survive_a_round_trip_and_a_repeat_changes_nothing(bank, store_blueprint, command, tmp_path):
    stored = store_blueprint("rn", "Easy,mean,,difficulty,-0.25,0.5", '=Odd,exclude,"item in (I0001, I0002)",,,')
    for name in ("copy.csv", "copy.xlsx"):
        command("export_blueprint", "nursing", "rn", tmp_path / name)
        assert command("import_blueprint", "nursing", "rn", tmp_path / name)["created"] == 0
    assert bank.blueprints.get().rows == stored.rows


def test_a_bad_blueprint_is_refused_with_every_fault(bank, command, tmp_path):
    (tmp_path / "bad.csv").write_text("constraint,type,condition,min,max\nA,cuont,,1,2\nB,count,level >,3,2\n")
    with pytest.raises(CommandError, match=r"(?s)2.*type must be.*3.*below the minimum.*expected a number"):
        command("import_blueprint", "nursing", "rn", tmp_path / "bad.csv")
    (tmp_path / "bad.csv").write_text("constraint,type,notes,Minimum,max\nA,count,,1,2\n")
    with pytest.raises(CommandError, match="Did you mean min"):
        command("import_blueprint", "nursing", "rn", tmp_path / "bad.csv")
    assert not bank.blueprints.exists()


def test_the_reference_optimum_is_reached_from_the_database(bank, command):
    items = reference.items("assembly/parameters.csv")
    add_parameters(bank, items)
    attributes = {row.pop("item"): row for row in reference.records("assembly/attributes.csv")}
    stored = list(bank.items.all())
    for item in stored:
        item.attributes = attributes[item.code]
    bank.items.bulk_update(stored, ["attributes"])
    command("import_blueprint", "nursing", "science", reference.path("assembly/constraints.csv"))
    made = command("assemble_forms", "nursing", "science")
    assert made["optimal"]
    assert made["forms"][0]["value"] == pytest.approx(
        reference.expected("assembly")["max_information_at_0"]["objective"], abs=1e-4
    )


def test_parallel_drafts_are_stored_as_reported(bank, stocked, store_blueprint, command, tmp_path):
    store_blueprint("rn")
    bank.items.filter(code="I0020").update(status="resting")
    bank.items.filter(code="I0021").update(blocked_reason="leaked")
    made = command("assemble_forms", "nursing", "rn", "--count", 2, "--gap", 0.1, "--html", tmp_path / "report.html")
    first, second = (form["items"] for form in made["forms"])
    assert len({*first, *second} - {"I0020", "I0021"}) == 18
    for form in made["forms"]:
        shown = command("show_form", "nursing", form["name"])
        assert (shown["items"], shown["meets_blueprint"], shown["published"]) == (form["items"], True, False)
        assert shown["information_at_cut"] == pytest.approx(form["value"])
    assert "meet every constraint" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("method", ["solver", "birnbaum"])
def test_the_shortest_form_reaches_a_target_error(stocked, store_blueprint, command, method):
    store_blueprint("short", table="constraint,type,max\nLength,count,30\n")
    arguments = ("--objective", "shortest", "--errors", 0.6, "--method", method)
    items = command("assemble_forms", "nursing", "short", *arguments)["forms"][0]["items"]
    best_first = np.sort(stocked.information([0.0])[0])[::-1]
    assert len(items) == 1 + np.searchsorted(best_first.cumsum(), 0.6**-2)
    assert stocked.select(items).information([0.0]).sum() >= 0.6**-2


def test_anchors_come_from_a_published_form_and_nothing_else_is_reused(draft, store_blueprint, command):
    earlier = command("publish_form", "nursing", "rn-1")["items"]
    store_blueprint("next", "Anchors,anchor,form = rn-1,,2,2")
    form = command("assemble_forms", "nursing", "next")["forms"][0]
    roles = dict(zip(form["items"], form["roles"], strict=True))
    assert [roles[code] for code in earlier if roles.get(code, "pretest") != "pretest"] == ["anchor"] * 2


def test_key_balance_leaves_items_with_no_options_alone(bank, stocked, store_blueprint, command):
    add_items(bank, ["N0001"], content=["care"], item_type="numeric", key={"answers": [{"value": "2.5"}]})
    add_parameters(bank, binary_items([0.0], a=3.0, prefix="N"))
    store_blueprint("rn", table="constraint,type,min,max\nLength,count,9,9\nKeys,key_balance,25%,25%\n")
    assert "N0001" in command("assemble_forms", "nursing", "rn")["forms"][0]["items"]


def test_an_impossible_blueprint_is_explained_and_stores_nothing(bank, stocked, store_blueprint, command):
    store_blueprint("rn", table="constraint,type,condition,min,max\nLength,count,,20,20\n"
                    "Pharmacology,count,content = pharmacology,12,\n")  # fmt: skip
    bank.items.filter(code="I0001").update(status="retired")
    with pytest.raises(CommandError, match=r"(?s)Pharmacology needs at least 12 items; 9 are eligible.*from 12 to 9"):
        command("assemble_forms", "nursing", "rn")
    assert not bank.forms.exists()


def test_an_item_that_lacks_an_attribute_is_named_and_cannot_be_published(bank, stocked, store_blueprint, command):
    bank.items.exclude(code="I0020").update(attributes={"seconds": 60})
    store_blueprint("rn", "Time,sum,,seconds,,600")
    made = command("assemble_forms", "nursing", "rn")
    items = made["forms"][0]["items"]
    assert "I0020" not in items
    assert any("seconds" in warning and "I0020" in warning for warning in made["warnings"])
    command("edit_form", "nursing", "rn-1", "--swap", items[0], "I0020")
    with pytest.raises(CommandError, match=r"I0020 \(no seconds\)"):
        command("publish_form", "nursing", "rn-1")


def test_a_solver_that_stops_early_stores_no_form(bank, stocked, store_blueprint, command, monkeypatch):
    store_blueprint("rn")
    with pytest.raises(CommandError, match="stopped at its time limit"):
        command("assemble_forms", "nursing", "rn", "--time-limit", 1e-9)
    solve = Program.solve

    def lose_an_item(*arguments, **options):
        found = solve(*arguments, **options)
        found.values[found.values[:40].argmax()] = 0
        return found

    monkeypatch.setattr(Program, "solve", lose_an_item)
    with pytest.raises(CommandError, match="Length needs 8 items, and has 7"):
        command("assemble_forms", "nursing", "rn")
    assert not bank.forms.exists()


def test_shortfalls_become_writing_needs_that_a_later_search_supersedes(stocked, store_blueprint, command, tmp_path):
    store_blueprint("rn", table="constraint,type,condition,min,max\nLength,count,,8,8\n"
                    "Pharmacology,count,content = pharmacology,4,\n")  # fmt: skip
    found = command("find_shortfalls", "nursing", "rn", "--count", 4, "--survival", 0.6, "--html", tmp_path / "r.html")
    assert (found["needed"], found["to_write"]) == (6, 10)
    need = WritingNeed.objects.get(is_current=True)
    assert (need.content, need.min_difficulty, need.max_difficulty, need.to_write) == ("pharmacology", -0.5, 0.5, 10)
    assert command("find_shortfalls", "nursing", "rn")["needs"] == []
    assert not WritingNeed.objects.get().is_current


def test_an_empty_bank_lacks_its_whole_blueprint(store_blueprint, command):
    store_blueprint(
        "rn", "Care,count,content = care,,5,5", "Recall,share,level = 1,,25%,25%", "Rest,count,level = 2,,1,"
    )
    needs = command("find_shortfalls", "nursing", "rn")["needs"]
    assert sum(need["needed"] for need in needs if need["content"] == "care") == 5
    assert sum(need["needed"] for need in needs if "level = 1" in need["conditions"]) == 2
    assert sum(need["needed"] for need in needs) == 8


def test_percentages_may_have_decimal_commas(bank, command, tmp_path):
    (tmp_path / "rn.csv").write_text("constraint;type;condition;min;max\nCare;share;content = care;12,5 %;0,6\n")
    command("import_blueprint", "nursing", "rn", tmp_path / "rn.csv")
    assert [(row["min"], row["max"]) for row in bank.blueprints.get().rows] == [(0.125, 0.6)]
