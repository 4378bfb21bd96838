import pytest

from tests import reference


@pytest.fixture
def sat12(bank, command):
    """The administration "spring", whose item S32 is keyed E and behaves as if C were right."""
    command("import_items", bank, reference.path("sat12/items.csv"), "--approve")
    command("import_responses", bank, "spring", reference.path("sat12/responses.csv"))
    return bank.administrations.get()
