import pytest

from itembank.runs.kinds import RUN_KINDS
from tests.itembank.admin.example_kind import KIND
from tests.itembank.admin.programme import add_programme


@pytest.fixture(autouse=True)
def example_kind(monkeypatch):
    monkeypatch.setitem(RUN_KINDS, KIND.name, KIND)


@pytest.fixture
def programme(db):
    return add_programme("secret")


@pytest.fixture
def log_in(client, member):
    """log_in(bank, role) is a client for someone who holds that role and is not Django's staff."""

    def as_role(bank, role):
        user = member(bank, role).user
        user.is_staff = False
        user.save()
        client.force_login(user)
        return client

    return as_role
