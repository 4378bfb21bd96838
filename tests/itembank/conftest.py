from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User

from itembank.actions.banks import set_roles
from itembank.actors import OPERATOR, Actor
from itembank.models import Role


@pytest.fixture
def team(bank):
    def person(name, *roles):
        user = User.objects.create_user(name, f"{name}@example.org")
        set_roles(OPERATOR, bank, user, set(roles))
        return Actor(user)

    return SimpleNamespace(
        writer=person("writer", Role.WRITER),
        colleague=person("colleague", Role.WRITER),
        reviewer=person("reviewer", Role.REVIEWER),
        manager=person("manager", Role.MANAGER),
        add=person,
    )
