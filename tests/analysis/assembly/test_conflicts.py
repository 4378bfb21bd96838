import pytest

from analysis import assembly
from tests.analysis.assembly.banks import blueprint, catalogue, length

BANK = catalogue(
    60, content=lambda at: "pharmacology" if at < 9 else "care" if at < 40 else "law", level=lambda at: at % 3
)


def conflict(*rows, goal=None, count=1):
    with pytest.raises(assembly.Infeasible) as refusal:
        assembly.assemble_forms(BANK, blueprint(*rows), goal or assembly.Goal(), count=count)
    return refusal.value.conflict


def test_too_few_eligible_items():
    assert conflict(length(30), ("Pharmacology", "count", "content = pharmacology", 12, 12)) == assembly.Conflict(
        ["Pharmacology"],
        True,
        "Pharmacology needs 12 items; 9 are eligible.",
        ["lower the minimum of Pharmacology from 12 to 9."],
    )


def test_an_exclusion_is_part_of_the_conflict():
    found = conflict(length(30), ("Drugs", "count", "content = pharmacology", 8), ("Easy", "exclude", "level = 0"))
    assert found.explanation == "Drugs needs at least 8 items; 6 are eligible after Easy."


def test_the_smallest_of_two_conflicts_is_named_and_both_are_relaxed():
    levels = [(f"Level {level}", "count", f"level = {level}", 11) for level in range(3)]
    found = conflict(
        ("Law", "count", "content = law", 5), ("Little law", "count", "content = law", 0, 3), length(30), *levels
    )
    assert (found.constraints, found.smallest) == (["Law", "Little law"], True)
    assert any("aw from" in change for change in found.relaxation)
    assert any("Level" in change or "Length" in change for change in found.relaxation)


def test_parallel_forms_run_out_of_items():
    found = conflict(length(10), ("Drugs", "count", "content = pharmacology", 4), count=3)
    assert found.explanation == "Drugs needs at least 4 items in each of 3 forms; 9 are eligible."
    assert found.relaxation == ["lower the minimum of Drugs from 4 to 3."]


def test_a_conflict_that_only_whole_items_have():
    found = conflict(length(5), ("Half", "share", "content = law", 0.5, 0.5))
    assert sorted(found.constraints) == ["Half", "Length"]


def test_a_forced_item_that_the_bank_lacks():
    assert (
        conflict(length(5), ("In", "include", "item in (I0001, GONE)")).explanation
        == "In needs 2 items; 1 is eligible."
    )


def test_an_unreachable_target_gives_the_reachable_one():
    best = assembly.assemble_forms(BANK, blueprint(length(10)), assembly.Goal()).forms[0].value
    found = conflict(length(10), goal=assembly.Goal("shortest", [0], [best + 1]))
    assert f"the nearest possible under Length is {int(best * 1000) / 1000}" in found.explanation


def test_shares_that_exceed_the_whole_are_measured_on_a_form_of_full_length():
    found = conflict(length(20), ("Care", "share", "content = care", 0.6), ("Law", "share", "content = law", 0.5))
    assert sorted(found.constraints) == ["Care", "Law"]
    assert found.explanation.endswith("Law needs at least 50%; the nearest possible under Care, Length is 40%.")


def test_a_constraint_with_no_limits_is_not_told_to_move_one():
    found = conflict(length(5), ("In", "include", "item in (I0001, GONE)"))
    assert found.relaxation == ["let In force in 1 of its items, not 2."]
    pair = "item in (I0001, I0002)"
    found = conflict(length(5), ("Foes", "enemy", pair), ("In", "include", pair), ("Both", "count", pair, 2))
    assert found.relaxation == ["switch off Foes."]
