"""Counts, enemies, sets, earlier attempts, pretest items, exposure control and shadow tests."""

from collections import Counter
from itertools import groupby

import numpy as np
import pytest

from analysis.assembly.specification import Specification
from cat.engine import Pool, Rules, Sitting, find_admission, simulate
from cat.engine.state import COUNT, SEEN
from itembank.errors import Refusal
from tests import reference
from tests.analysis.assembly.banks import science
from tests.cat.engine.pools import paths
from tests.factories import binary_items

THETA = np.linspace(-2, 2, 200)


def two_pl(size, seed=0):
    rng = np.random.default_rng(seed)
    return binary_items(rng.normal(size=size), rng.lognormal(0, 0.3, size))


def finished(sitting):
    while sitting.item:
        sitting.answer(len(sitting.items) % 2)
    return sitting


def test_counts_hold_on_several_classifications_at_once():
    items = two_pl(240)
    rows = {code: {"item": code, "level": n % 3, "format": "ab"[n % 8 == 0]} for n, code in enumerate(items.codes)}
    constraints = [
        {"constraint": "Levels", "attribute": "level", "min": 5, "max": 8},
        {"constraint": "Rare", "condition": "format = b", "min": 6, "max": 7},
    ]
    rules = Rules(cut=0, max_items=20, content={"x": 0.5, "y": 0.5}, constraints=constraints)
    pool = Pool(items, rules, ["x"] * 120 + ["y"] * 120, attributes=rows.values())
    tests = simulate(pool, THETA, paths=True).tests
    assert not tests.gave_way.any()
    assert (tests.area_counts == 10).all()
    for codes in paths(pool, tests):
        levels = Counter(rows[code]["level"] for code in codes)
        assert all(5 <= levels[level] <= 8 for level in range(3))
        assert 6 <= sum(rows[code]["format"] == "b" for code in codes) <= 7


def test_a_count_that_cannot_be_met_is_recorded_as_giving_way():
    items = two_pl(30)
    rules = Rules(cut=0, max_items=6, constraints=[{"constraint": "Rare", "condition": "rare = 1", "min": 3}])
    pool = Pool(items, rules, attributes=[{"item": code, "rare": int(n < 2)} for n, code in enumerate(items.codes)])
    assert (simulate(pool, THETA).tests.gave_way & COUNT).all()
    assert any("blueprint" in step.gave_way for step in finished(Sitting(pool, seed=0)).steps)


def test_enemies_never_meet_and_a_stimulus_is_given_in_one_run():
    items = two_pl(120)
    stimulus = {code: f"S{n // 5}" for n, code in enumerate(items.codes[:60])}
    enemies = [items.codes[start : start + 4] for start in range(60, 120, 4)]
    rows = [{"item": code, "stimulus": name} for code, name in stimulus.items()]
    pool = Pool(items, Rules(cut=0, max_items=20, sets={"min": 2, "max": 3}), attributes=rows, enemies=enemies)
    tests = simulate(pool, THETA, paths=True).tests
    assert not tests.gave_way.any()
    for codes in paths(pool, tests):
        runs = [(name, len(list(run))) for name, run in groupby(codes, stimulus.get) if name]
        assert len(codes) == 20
        assert len(dict(runs)) == len(runs) > 0
        assert {size for _, size in runs} <= {2, 3}
        assert all(len(set(group) & set(codes)) <= 1 for group in enemies)


def test_items_of_an_earlier_attempt_come_only_when_nothing_else_is_left():
    pool = Pool(two_pl(25), Rules(cut=0, max_items=10))
    first = finished(Sitting(pool, seed=0)).items
    second = finished(Sitting(pool, seed=0, seen=first)).items
    assert not set(first) & set(second)
    third = finished(Sitting(pool, seed=0, seen=first + second))
    assert [step.gave_way for step in third.steps] == [()] * 5 + [("seen before",)] * 5
    assert simulate(pool, [0.0], seen=[pool.mask(first + second)]).tests.gave_way[0] == SEEN


def test_pretest_items_come_at_their_positions_in_even_numbers_and_change_no_score():
    new, rules = [f"P{n}" for n in range(7)], Rules(cut=0, max_items=8, randomesque=3, pretest={"positions": [2, 6]})
    pool, plain, counts = Pool(two_pl(40), rules, pretest=new), Pool(two_pl(40), rules), Counter()
    for examinee in range(21):
        sitting, without = (Sitting(each, seed=0, examinee=examinee) for each in (pool, plain))
        for each in (sitting, without):
            while each.item:
                each.answer(each.length % 2)
        assert [position for position, code in enumerate(sitting.items, 1) if code in new] == [2, 6]
        assert ([code for code in sitting.items if code not in new], sitting.theta) == (without.items, without.theta)
        counts.update(code for code in sitting.items if code in new)
    assert counts == dict.fromkeys(new, 6)


@pytest.mark.parametrize("bands", [[], [-0.5, 0.5]])
def test_sympson_hetter_at_a_fifth_holds_every_item_on_fresh_simulees(bands):
    rng = np.random.default_rng(9)
    pool = Pool(two_pl(300), Rules(cut=0, max_items=15, estimator="eap", exposure={"max_rate": 0.2, "bands": bands}))
    found, theta = find_admission(pool), rng.normal(size=40_000)
    assert found.is_held
    assert found.before.rates.max() == 1
    for band in range(len(bands) + 1):
        fresh = theta[np.searchsorted(bands, theta) == band]
        assert simulate(pool.admitting(found.admission), fresh, seed=77).times_given.max() / len(fresh) <= 0.22


def test_a_limit_that_the_pool_is_too_small_for_is_refused():
    with pytest.raises(Refusal, match="at least 100 items"):
        find_admission(Pool(two_pl(60), Rules(cut=0, max_items=20, exposure={"max_rate": 0.2})))


def test_shadow_tests_meet_all_36_constraints_of_the_reference_blueprint():
    catalogue, blueprint = science()
    rows = reference.records("assembly/constraints.csv")
    rules = Rules(cut=0, max_items=30, estimator="eap", shadow=True, constraints=rows)
    pool = Pool(catalogue.items, rules, attributes=catalogue.records)
    tests = simulate(pool, [-2.0, 0.0, 1.5], paths=True).tests
    assert not tests.gave_way.any()
    for codes in paths(pool, tests):
        checks = [
            check for check in Specification(blueprint, catalogue).verify(codes) if check.constraint[1:].isdigit()
        ]
        assert [check.met for check in checks] == [True] * 35
        # The 36th is the order.
        levels = catalogue.attribute("level").numbers[catalogue.locate(codes)]
        assert (np.diff(levels) >= 0).all()
    assert len({tuple(codes) for codes in paths(pool, tests)}) == 3
