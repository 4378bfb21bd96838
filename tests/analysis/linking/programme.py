"""Simulated administrations whose true parameters are known."""

from datetime import date, timedelta

import numpy as np

from analysis import irt
from analysis.loading.parameters import load_current
from itembank.actors import OPERATOR
from itembank.runs.lifecycle import run_now
from tests.analysis.irt.linking.forms import moved, responses
from tests.factories import add_administration, binary_items

_rng = np.random.default_rng(0)
RASCH = binary_items(_rng.uniform(-1.5, 1.5, 60))
TWO_PL = binary_items(RASCH.b, _rng.uniform(0.9, 1.8, 60))


def administer(bank, code, items, *, mean=0.0, sd=1.0, size=800, drift=None, theta=None, **fields):
    """Each administration has its own seed, and is a month after the last."""
    number = bank.administrations.count()
    rng = np.random.default_rng(number)
    theta = rng.normal(mean, sd, size) if theta is None else theta
    scores = responses(moved(items, drift or {}), theta, rng)
    held_on = date(2020, 1, 1) + timedelta(31 * number)
    return add_administration(bank, code, items.codes, scores, held_on=held_on, **fields)


def part(first, last, items=RASCH):
    return items.select(range(first, last))


def calibrate(bank, code, model="rasch", approve=False, **link):
    settings = {"administrations": [code], "model": model, "link": link}
    return run_now(OPERATOR, bank, "calibration", settings, approve=approve)


def scale_error(bank, truth: irt.Items):
    """How far the bank's difficulties of these items are from the truth, on average."""
    return (load_current(bank).items.select(truth.codes).b - truth.b).mean()
