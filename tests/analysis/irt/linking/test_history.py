import pytest

from analysis import irt
from analysis.irt.linking.history import Path, Step, trace_scale


def shift(intercept, error=0.03):
    return irt.Link("mean-mean", 1.0, intercept, [[0, 0], [0, error**2]])


def test_errors_add_in_squares_along_a_chain():
    steps = [Step(0, None), *(Step(t, shift(0.1), [Path(t - 1, 40, None)]) for t in range(1, 5))]
    errors = [standing.accumulated_error for standing in trace_scale(steps, 0.0)]
    assert errors == pytest.approx([0.03 * t**0.5 for t in range(5)])


@pytest.mark.parametrize(("other", "matters"), [(0.11, False), (0.4, True)])
def test_two_paths_share_the_error_before_their_fork(other, matters):
    steps = [
        Step("first", None),
        Step("fork", shift(0, 0.2), [Path("first", 20, None)]),
        Step("left", shift(0), [Path("fork", 20, None)]),
        Step("right", shift(0), [Path("fork", 20, None)]),
        Step("join", shift(other / 2), [Path("left", 20, shift(0)), Path("right", 20, shift(other))]),
    ]
    join = trace_scale(steps, 0.0)[-1]
    assert join.accumulated_error == pytest.approx((0.2**2 + 1.5 * 0.03**2) ** 0.5)
    assert (join.disagreement.gap, join.disagreement.error) == pytest.approx((other, 0.06))
    assert join.disagreement.matters == matters
