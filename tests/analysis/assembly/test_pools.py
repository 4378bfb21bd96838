from collections import Counter

import numpy as np
import pytest

from analysis import assembly
from benchmarks.assembly import generated_bank
from itembank.errors import Refusal
from tests.analysis.assembly.banks import catalogue, information

THETA = np.linspace(-2, 2, 41)


def largest_gap(bank, pools):
    content = dict(zip(bank.codes, bank.content, strict=True))
    gaps = []
    for area in set(bank.content):
        curves = np.array([information(bank, [c for c in pool if content[c] == area], THETA) for pool in pools])
        gaps.append((curves.max(axis=0) / curves.min(axis=0)).max() - 1)
    return max(gaps)


def areas(bank, pool):
    return Counter(np.array(bank.content)[bank.locate(pool)].tolist())


@pytest.mark.parametrize(("model", "tolerance"), [("rasch", 0.01), ("3pl", 0.02)])
def test_four_pools_of_1500_agree_in_every_area(model, tolerance):
    bank = generated_bank(10_000, model)
    result = assembly.assemble_pools(bank, count=4, size=1500)
    assert len({code for pool in result.pools for code in pool}) == 6000
    assert all(areas(bank, pool) == areas(bank, result.pools[0]) for pool in result.pools)
    assert largest_gap(bank, result.pools) < tolerance
    assert np.ptp(result.mean_difficulty, axis=0).max() < 0.03


def test_shares_overlap_sets_and_left_out_items():
    bank = catalogue(900, content=lambda at: "ABC"[at % 3], stimulus=lambda at: f"S{at // 4}" if at < 200 else "")
    options = {
        "count": 3,
        "size": 150,
        "shares": {"A": 0.5, "B": 0.3, "C": 0.2},
        "overlap": 20,
        "leave_out": bank.codes[800:],
    }
    result = assembly.assemble_pools(bank, **options)
    first, second, third = map(set, result.pools)
    assert len(first & second) == len(first & second & third) == len(second & third) == 20
    for pool in result.pools:
        assert areas(bank, pool) == {"A": 75, "B": 45, "C": 30}
        assert max(pool) < bank.codes[800]
        assert set(Counter(at // 4 for at in bank.locate(pool) if at < 200).values()) == {4}
    assert assembly.assemble_pools(bank, **options).pools == result.pools


def test_the_whole_bank_can_be_split():
    bank = catalogue(60, content=lambda at: "A" if at < 31 else "B")
    result = assembly.assemble_pools(bank, count=2, size=30)
    assert sorted(result.pools[0] + result.pools[1]) == list(bank.codes)
    assert "did not allow equal counts" in result.warnings[0]
    with pytest.raises(Refusal, match="2 pools of 31 need 62 items; 60 are eligible"):
        assembly.assemble_pools(bank, count=2, size=31)


def test_a_scarce_area_is_named():
    bank = catalogue(100, content=lambda at: "A" if at < 10 else "B")
    result = assembly.assemble_pools(bank, count=2, size=40, shares={"A": 0.5, "B": 0.5})
    assert result.counts.tolist() == [[5, 35], [5, 35]]
    assert result.warnings == ["A has items for 5 in each pool; its share is 20."]


def test_sets_that_cannot_make_the_size_are_refused():
    with pytest.raises(Refusal, match="whole stimulus sets"):
        assembly.assemble_pools(catalogue(40, stimulus=lambda at: at // 4 + 1), count=2, size=10)


def test_matching_and_repairing_an_unusual_pool():
    bank = catalogue(2400, content=lambda at: "AB"[at % 2])
    live = [code for code in bank.codes[:450] if bank.items[code].difficulty > -0.5]
    (matched,) = assembly.match_pool(bank, live, overlap=30).pools
    assert len(set(matched) & set(live)) == 30
    lost = sorted(live, key=lambda code: bank.items[code].difficulty)[-25:]
    (repaired,) = assembly.repair_pool(bank, live, lost).pools
    assert set(live) - set(repaired) == set(lost)
    for pool in (matched, repaired):
        assert areas(bank, pool) == areas(bank, live)
        assert largest_gap(bank, [pool, live]) < 0.02


def test_an_area_that_a_pool_lacks_is_a_whole_gap():
    bank = catalogue(30, content=lambda at: "rare" if at < 2 else "usual")
    result = assembly.assemble_pools(bank, count=3, size=10)
    assert dict(zip(result.areas, result.gaps, strict=True))["rare"] == 1
