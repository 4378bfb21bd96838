from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from analysis import assembly
from analysis.assembly import Goal, assemble_forms
from analysis.assembly.program import Program, Solution
from benchmarks.assembly import fifty_constraints, generated_bank
from itembank.errors import Refusal
from tests import reference
from tests.analysis.assembly.banks import blueprint, catalogue, information, length, science


@pytest.mark.parametrize(
    ("case", "goal"),
    [
        ("max_information_at_0", Goal(theta=[0])),
        ("max_information_at_1", Goal(theta=[1])),
        ("max_sum_at_-1_0_1", Goal(theta=[-1, 0, 1])),
        ("maximin_at_-1_0_1", Goal("maximin", [-1, 0, 1])),
    ],
)
def test_reference_optima_are_reached_and_proved(case, goal):
    bank, constraints = science()
    result = assemble_forms(bank, constraints, goal)
    (form,) = result.forms
    assert form.value == pytest.approx(reference.expected("assembly")[case]["objective"], abs=1e-4)
    assert result.optimal
    levels = bank.attribute("level").numbers[bank.locate(form.items)]
    assert levels.tolist() == [3] * 10 + [4] * 10 + [5] * 10


@pytest.mark.parametrize("folder", ["naep", "assembly"])
def test_information_matches_the_reference(folder):
    ours = reference.items(f"{folder}/parameters.csv").information([-2, -1, 0, 1, 2])
    expected = [reference.column(f"{folder}/expected-information.csv", f"theta_{theta}") for theta in range(-2, 3)]
    np.testing.assert_allclose(ours, expected, atol=1e-6, rtol=0)


@pytest.mark.parametrize("table", ["11-1", "11-2"])
def test_the_tables_of_chapter_11(table):
    items = reference.items("hambleton/parameters-11.csv")
    for row in reference.records(f"hambleton/expected-{table}.csv"):
        item, theta = items.select([row["item"]]), [float(row["theta"])]
        ours = item.expected_scores(theta) if table == "11-1" else item.information(theta)
        assert ours.item() == pytest.approx(float(row["recomputed"]), abs=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_the_optimum_is_that_of_a_search_of_every_form(seed):
    seconds, key = np.random.default_rng(seed).integers(30, 90, 13), "ABABBAABABAAB"
    bank = catalogue(13, seed=seed, enemies=[("I0001", "I0002")], seconds=seconds.__getitem__, key=key.__getitem__)
    rules = blueprint(
        ("Length", "count", "", 3, 6),
        ("Time", "sum", "", None, 300, "seconds"),
        ("Level", "mean", "", -0.3, 0.4, "difficulty"),
        ("Keys", "key_balance", "", 0.4, 0.6),
        ("Hard", "share", "b > 0", 0.2, 0.5),
        ("Pair", "all_or_none", "item in (I0003, I0004)"),
    )
    b, curves = bank.items.b, bank.items.information([-1, 1])

    def allowed(form):
        shares = np.mean([key[at] == "A" for at in form]), np.mean(b[form] > 0)
        limits = seconds[form].sum() <= 300 and -0.3 <= b[form].mean() <= 0.4
        links = not {0, 1} <= set(form) and (2 in form) == (3 in form)
        return limits and links and 0.4 <= shares[0] <= 0.6 and 0.2 <= shares[1] <= 0.5

    forms = [list(form) for size in range(3, 7) for form in combinations(range(13), size) if allowed(list(form))]
    totals = np.array([curves[:, form].sum(axis=1) for form in forms])
    assert assemble_forms(bank, rules, Goal("maximin", [-1, 1])).forms[0].value == pytest.approx(totals.min(1).max())
    closest = assemble_forms(bank, rules, Goal("target-information", [-1, 1], [0.8]), gap=0).forms[0].value
    assert closest == pytest.approx(np.abs(totals - 0.8).max(axis=1).min(), abs=1e-6)


def test_targets_are_met():
    bank, theta = catalogue(600), [-1, 0, 1]
    (form,) = assemble_forms(bank, blueprint(length(30)), Goal("target-information", theta, errors=[0.4])).forms
    np.testing.assert_allclose(information(bank, form.items, theta), 6.25, rtol=0.01)
    (form,) = assemble_forms(bank, blueprint(length(30)), Goal("target-score", theta, [11, 17, 23])).forms
    np.testing.assert_allclose(bank.items.select(form.items).expected_scores(theta).sum(1), [11, 17, 23], atol=0.17)
    shortest = assemble_forms(bank, blueprint(), Goal("shortest", [0], [12]))
    best_first = np.sort(bank.items.information([0])[0])[::-1].cumsum()
    assert len(shortest.forms[0].items) == np.searchsorted(best_first, 12) + 1
    assert shortest.optimal


def test_sets_anchors_and_pretest_slots():
    bank = catalogue(
        120,
        pretest=4,
        enemies=[("P1", "I0100"), ("P2", "I0100")],
        stimulus=lambda at: f"S{at % 8}" if at < 48 else "",
        form=lambda at: ("SPRING",) if 60 <= at < 80 else (),
    )
    rules = blueprint(
        length(24),
        ("Passages", "stimuli", "", 3, 3),
        ("Sizes", "set_size", "", 4, 5),
        ("Anchors", "anchor", "form = SPRING", 6, 6),
        ("Slots", "pretest", "", 2),
        ("Wanted", "include", "item = I0100"),
    )
    (form,) = assemble_forms(bank, rules, Goal()).forms
    stimuli = [bank.attribute("stimulus").labels[at] for at in bank.locate(form.items)]
    sizes = Counter(filter(None, stimuli))
    assert len(sizes) == 3
    for stimulus, size in sizes.items():
        assert size in (4, 5)
        assert stimuli[stimuli.index(stimulus) :][:size] == [stimulus] * size
    assert Counter(form.roles) == {"scored": 18, "anchor": 6, "pretest": 2}
    assert [code for code in form.items if code.startswith("P")] == ["P3", "P4"]
    assert form.roles[0] != "pretest" != form.roles[-1]
    (whole,) = assemble_forms(
        bank, blueprint(("N", "count", "stimulus is present", 12, 12), length(20), ("W", "set_size")), Goal()
    ).forms
    assert len({bank.attribute("stimulus").labels[at] for at in bank.locate(whole.items)} - {""}) == 2


def test_four_parallel_forms_come_close_to_the_relaxation():
    bank, rules = generated_bank(5000, "3pl"), fifty_constraints()
    result = assemble_forms(bank, rules, Goal(), count=4)
    assert len(rules.constraints) == 50
    assert len({code for form in result.forms for code in form.items}) == 400
    at_cut = [information(bank, form.items, [0])[0] for form in result.forms]
    assert max(at_cut) <= 1.02 * min(at_cut)
    assert 0.98 * result.relaxation <= min(at_cut) <= result.relaxation


def test_overlap_and_reuse_are_limited():
    bank = catalogue(90, form=lambda at: ("OLD",) * (at % 2))

    def forms(*rules):
        return [set(form.items) for form in assemble_forms(bank, blueprint(length(12), *rules), Goal(), count=3).forms]

    assert all(2 <= len(a & b) <= 4 for a, b in combinations(forms(("Overlap", "overlap", "", 2, 4)), 2))
    uses = Counter(code for form in forms(("Reuse", "reuse", "", None, 2)) for code in form)
    assert max(times + bank.positions[code] % 2 for code, times in uses.items()) == 2
    assert all(a & b == {"I0007"} for a, b in combinations(forms(("In", "include", "item = I0007")), 2))


def test_an_item_that_lacks_an_attribute_is_named_and_left_out():
    (best,) = assemble_forms(catalogue(40), blueprint(length(1)), Goal()).forms[0].items
    bank = catalogue(40, seconds=lambda at: "" if f"I{at + 1:04}" == best else 60)
    rules = [length(10), ("Time", "sum", "", None, 600, "seconds")]
    result = assemble_forms(bank, blueprint(*rules), Goal())
    assert best not in result.forms[0].items
    assert result.warnings == [f"Time uses seconds. These items lack it and are left out: {best}."]
    with pytest.raises(assembly.Infeasible, match=f"let Time admit {best} \\(no seconds\\)|left out: {best}"):
        assemble_forms(bank, blueprint(*rules, ("In", "include", f"item = {best}")), Goal())


def test_a_solver_that_stops_early_gives_no_short_form(monkeypatch):
    bank, rules = catalogue(40), blueprint(length(10))
    with pytest.raises(Refusal, match="stopped at its time limit"):
        assemble_forms(bank, rules, Goal(), time_limit=1e-6)
    nine = Solution(np.append(np.arange(40) < 9, 0.0), objective=1e9, bound=1e9)
    monkeypatch.setattr(Program, "solve", lambda *args, **kwargs: nine)
    with pytest.raises(Refusal, match="Length needs 10 items, and has 9"):
        assemble_forms(bank, rules, Goal())


def test_a_blueprint_with_no_length_is_refused():
    with pytest.raises(Refusal, match="Nothing limits"):
        assemble_forms(catalogue(20), blueprint(("Hard", "count", "b > 0", 2, 3)), Goal())


def test_birnbaum_fills_the_target_step_by_step():
    bank, theta = catalogue(300, area=lambda at: at % 3), [-2, -1, 0, 1, 2]
    goal = Goal("shortest", theta, errors=[0.5])
    free = assembly.fill_form(bank, blueprint(), goal)
    assert free.steps[0] == bank.codes[bank.items.information(theta).sum(axis=0).argmax()]
    assert information(bank, free.steps, theta).min() >= 4 > information(bank, free.steps[:-1], theta).min()
    assert sorted(free.steps) == sorted(free.forms[0].items)
    assert 0 <= len(free.steps) - assemble_forms(bank, blueprint(), goal).forms[0].value <= 3
    (form,) = assembly.fill_form(bank, blueprint(("Areas", "count", "", 12, 12, "area")), goal).forms
    assert Counter(bank.positions[code] % 3 for code in form.items) == {0: 12, 1: 12, 2: 12}


def test_birnbaum_says_when_the_blueprint_makes_it_overshoot():
    result = assembly.fill_form(catalogue(60), blueprint(length(30)), Goal("target-information", [0], [3]))
    assert f"The blueprint needed {30 - len(result.steps)} more" in result.warnings[0]
