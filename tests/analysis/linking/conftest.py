import pytest

from tests.analysis.linking.programme import administer, calibrate, part
from tests.factories import add_parameters


@pytest.fixture
def scaled(bank):
    """A Rasch bank that holds the true values of I0001 to I0020, with a cut of 0.2."""
    add_parameters(bank, part(0, 20), content=["care", "safety"] * 10)
    bank.standards.create(cut=0.2, effective_from="2020-01-01")
    bank.refresh_from_db()
    return bank


@pytest.fixture
def drifted(scaled):
    """A calibration of 20 anchors and 10 new items, in which two anchors have become much easier."""
    administer(scaled, "autumn", part(0, 30), mean=0.4, drift={"I0003": -1.5, "I0007": -1.0})
    return calibrate(scaled, "autumn")
