import numpy as np
import pytest

from analysis import irt
from itembank.errors import Refusal
from tests.analysis.irt.scoring.examples import make_items

ITEMS = make_items(["3pl", "rasch", "gpcm", "grm"] * 5)


def test_angoff_recovers_the_ability_that_the_judges_had_in_mind():
    minds = np.array([0.35, 0.4, 0.45, 0.3, 0.5])
    ratings = ITEMS.expected_scores(minds)
    ratings[0, :8] = np.nan
    standard = irt.angoff(ratings, ITEMS)
    assert standard.judge_cuts == pytest.approx(minds)
    assert standard.cut == pytest.approx(0.4, abs=0.002)
    assert standard.se == pytest.approx(minds.std(ddof=1) / 5**0.5, rel=0.01)
    assert np.isnan(irt.angoff(ratings[:1], ITEMS).se)


def test_each_page_of_the_booklet_is_mastered_with_the_response_probability():
    booklet = irt.ordered_booklet(ITEMS, 0.67)
    assert len(booklet) == 40
    assert (np.diff([page.theta for page in booklet]) >= 0).all()
    for item, score, theta in booklet:
        assert ITEMS.select([item]).probabilities([theta])[0, 0, score:].sum() == pytest.approx(0.67)


def test_bookmark_takes_the_median_page():
    items = irt.Items(irt.Item(f"I{b}", "rasch", {"a": 1, "b": b, "c": 0}) for b in (2, 0, 1, -1))
    assert irt.bookmark([1, 2, 4], items).cut == pytest.approx(np.log(2))


def test_refusals():
    for call, message in [
        (lambda: irt.angoff(np.full((2, 20), 65.0), ITEMS), "from 0 to 1"),
        (lambda: irt.angoff(np.full((2, 20), 0.01), ITEMS), "chance score"),
        (lambda: irt.angoff(np.full((2, 20), np.nan), ITEMS), "none empty"),
        (lambda: irt.bookmark([41], ITEMS), "from 1 to 40"),
        (lambda: irt.ordered_booklet(ITEMS, 0.05), "no place in the booklet: I0"),
    ]:
        with pytest.raises(Refusal, match=message):
            call()
