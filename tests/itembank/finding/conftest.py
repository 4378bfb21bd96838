import pytest


@pytest.fixture
def manager(client, team):
    """A client for the bank's manager."""
    client.force_login(team.manager.user)
    return client
