"""A login for each role in the demo bank, and in no other."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.utils.crypto import salted_hmac

from itembank.actions.banks import set_roles
from itembank.actors import OPERATOR
from itembank.errors import Refusal
from itembank.models import Bank, Role


@dataclass(frozen=True)
class Login:
    username: str
    password: str


def logins() -> dict[Role, Login]:
    """Passwords follow from the site's secret key, so they can be shown again without being stored."""
    roles = sorted(Role, key=lambda role: role != Role.MANAGER)
    names = {role: f"demo-{role.replace('_', '-')}" for role in roles}
    return {
        role: Login(name, salted_hmac(__name__, name, algorithm="sha256").hexdigest()[:16])
        for role, name in names.items()
    }


def create_logins(bank: Bank) -> None:
    for role, login in logins().items():
        if User.objects.filter(username=login.username).exists():
            raise Refusal(f"The demo needs the user name {login.username}, which is taken.")
        set_roles(OPERATOR, bank, User.objects.create_user(login.username, password=login.password), {role})
