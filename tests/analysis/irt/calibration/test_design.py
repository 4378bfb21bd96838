import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from analysis import irt
from benchmarks.simulated import draw_items
from itembank.errors import Refusal

CODES = list("ABCDEFGH")


def booklets(*forms, size=100):
    rng = np.random.default_rng(0)
    given = np.repeat([[code in form for code in CODES] for form in forms], size, axis=0)
    return np.where(given, rng.logistic(size=given.shape) < rng.normal(size=(len(given), 1)), -1)


def anchors(codes):
    return irt.Items(irt.Item(code, "rasch", {"a": 1.0, "b": 0.0, "c": 0.0}) for code in codes)


@pytest.mark.parametrize("analyse", [irt.describe_design, irt.calibrate])
@pytest.mark.parametrize(
    ("forms", "fixed", "message"),
    [
        (("ABCDE", "FGH"), "", "links F, G, H to the rest"),
        (("ABCDE", "FGH"), "F", "links A, B, C, D, E to the anchors"),
        (("ABCDEF",), "AGZ", "anchors have no responses.*: G, Z"),
    ],
)
def test_what_cannot_reach_the_scale_is_named(analyse, forms, fixed, message):
    with pytest.raises(Refusal, match=message):
        analyse(booklets(*forms), codes=CODES, anchors=anchors(fixed))


def test_booklets_with_anchors_of_their_own_are_connected():
    assert irt.calibrate(booklets("ABCD", "EFGH"), "rasch", codes=CODES, anchors=anchors("ABEF")).converged


def test_an_item_that_everyone_gets_right_is_no_link():
    scores = booklets("ABCDE", "EFGH")
    scores[:, 4] = 1
    with pytest.raises(Refusal, match="links F, G, H"):
        irt.calibrate(scores, codes=CODES)


def test_picture_of_booklets():
    design = irt.describe_design(booklets("ABCDE", "DEFGH", "ABCDE"), CODES, anchors=anchors("A"))
    assert design.rows == ("Booklet 1", "Booklet 2")
    assert design.candidates == (200, 100)
    assert [("".join(block.items), block.anchors) for block in design.blocks] == [
        ("A", True),
        ("BC", False),
        ("DE", False),
        ("FGH", False),
    ]
    assert design.counts.tolist() == [[200, 200, 200, 0], [0, 0, 100, 100]]
    assert list(map(str, design.weak_links)) == ["Group all is linked to the anchors by only 1 item: A."]


def test_picture_stays_small():
    rng = np.random.default_rng(1)
    scores = np.where(rng.random((2000, 500)) < 0.03, 1, -1)
    design = irt.describe_design(scores, groups=np.arange(2000) % 50)
    assert design.counts.shape == (30, 30)
    assert sum(design.candidates) == 2000
    assert sum(len(block.items) for block in design.blocks) == 500


@pytest.mark.parametrize("seed", range(30))
def test_connectedness_agrees_with_a_graph_search(seed):
    rng = np.random.default_rng(seed)
    items = draw_items(rng, 30, "rasch")
    order = np.argsort(rng.random((14, 30)), axis=1)[:, :3]
    scores = irt.Scores(np.arange(15) * 3, order.ravel().astype(np.int32), np.ones(42, dtype=np.int8), 30)
    given = scores.matrix()[:, np.unique(order)] >= 0
    if connected_components(given.T @ given)[0] == 1:
        assert irt.describe_design(scores, items.codes).rows
    else:
        with pytest.raises(Refusal, match="not connected"):
            irt.describe_design(scores, items.codes)
