import numpy as np
import pytest

from analysis import irt

FIRST = irt.Link("haebara", 1.2, -0.5, [[0.0016, 0.0004], [0.0004, 0.0025]])
SECOND = irt.Link("haebara", 0.7, 0.9, [[0.0009, -0.0003], [-0.0003, 0.0004]])


def draws(link, rng):
    return rng.multivariate_normal([link.slope, link.intercept], link.covariance, 50_000).T


def test_a_chain_accumulates_the_errors_of_its_links():
    rng = np.random.default_rng(0)
    (a1, b1), (a2, b2) = draws(FIRST, rng), draws(SECOND, rng)
    chain = FIRST.then(SECOND)
    reached = a2 * (a1 * 1.5 + b1) + b2
    assert chain.slope * 1.5 + chain.intercept == pytest.approx(reached.mean(), abs=0.002)
    assert chain.error_at(reached.mean()) == pytest.approx(reached.std(), rel=0.02)


def test_an_inverse_leads_back():
    slopes, intercepts = draws(FIRST, np.random.default_rng(1))
    round_trip = FIRST.then(FIRST.inverse())
    assert (round_trip.slope, round_trip.intercept) == pytest.approx((1, 0))
    assert FIRST.inverse().intercept_error == pytest.approx((intercepts / slopes).std(), rel=0.02)
