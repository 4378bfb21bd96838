import pytest

from analysis import assembly, irt
from analysis.assembly import Goal, Need, find_shortfalls
from tests.analysis.assembly.banks import blueprint, catalogue, length
from tests.factories import binary_items


def test_missing_content_is_counted_and_allows_for_survival():
    bank = catalogue(80, content=lambda at: "drugs" if at < 9 else "care")
    rules = blueprint(length(30), ("Drugs", "count", "content = drugs", 12), ("Law", "count", "content = law", 2))
    needs = find_shortfalls(bank, rules, Goal(theta=[1]), count=2, survival=0.6).needs
    assert needs == [Need("drugs", 0.5, 1.5, (), 15, 25), Need("law", 0.5, 1.5, (), 4, 7)]
    assert find_shortfalls(bank, blueprint(length(30)), Goal(), count=2).needs == []


def test_a_scarce_attribute_is_passed_to_writers():
    bank = catalogue(40, content=lambda at: "care", format=lambda at: "figure" if at < 2 else "text")
    (need,) = find_shortfalls(bank, blueprint(length(10), ("Figures", "count", "format = figure", 5)), Goal()).needs
    assert (need.conditions, need.needed) == (("format = figure",), 3)


def test_writing_just_the_needs_makes_the_target_reachable():
    easy = binary_items([-1.0] * 60)
    rules, goal = blueprint(length(20)), Goal("shortest", [2.0], [3.0])
    (need,) = find_shortfalls(assembly.Catalogue(easy), rules, goal).needs
    assert (need.min_difficulty, need.max_difficulty) == (1.5, 2.5)

    def grown(number):
        return assembly.Catalogue(irt.Items([*easy, *binary_items([2.0] * number, prefix="N")]))

    assert assembly.assemble_forms(grown(need.needed), rules, goal).forms[0].value == 20
    with pytest.raises(assembly.Infeasible):
        assembly.assemble_forms(grown(need.needed - 1), rules, goal)


def test_a_target_that_no_writing_can_reach():
    with pytest.raises(assembly.Infeasible, match="the nearest possible under Length is 5"):
        find_shortfalls(
            assembly.Catalogue(binary_items([-1.0] * 30)), blueprint(length(20)), Goal("shortest", [0], [6])
        )
