import io
import json

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from itembank.actions.banks import create_bank, set_roles
from itembank.actors import OPERATOR, Actor
from itembank.guards import install
from tests.browser import chromium, page  # noqa: F401


@pytest.fixture
def bank(db):
    return create_bank(OPERATOR, "nursing")


@pytest.fixture
def member(db):
    """member(bank, role) is an actor who holds that role there."""

    def make(bank, role):
        user = User.objects.create_user(f"{role}-{bank.code}", is_staff=True)
        set_roles(OPERATOR, bank, user, {role})
        return Actor(user)

    return make


@pytest.fixture
def command(db):
    """command("calibrate", "nursing", ...) is what the command prints with --json."""

    def call(name, *arguments):
        output = io.StringIO()
        call_command(name, *map(str, arguments), "--json", stdout=output, stderr=io.StringIO())
        return json.loads(output.getvalue())

    return call


@pytest.fixture
def committing_db(transactional_db):
    """For tests with several connections. The guards would refuse the flush that follows, which reinstalls them."""
    yield
    install.remove()
