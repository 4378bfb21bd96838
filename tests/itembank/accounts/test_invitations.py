import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from itembank.accounts.actions import invite, withdraw_invitation
from itembank.actions.banks import set_roles
from itembank.actors import OPERATOR
from itembank.errors import Refusal
from itembank.models import Role
from tests.itembank.accounts.logging_in import PASSWORD, is_in, later, link_in

ACCOUNT = {"username": "nina", "password1": PASSWORD, "password2": PASSWORD}


def invited(team, bank, email="nina@example.org"):
    return invite(team.manager, bank, email, {Role.REVIEWER}, site="")


def roles_of(bank, name):
    return set(bank.memberships.filter(user__username=name).values_list("role", flat=True))


@pytest.mark.parametrize("by_email", [True, False])
def test_an_invitation_makes_one_account_with_its_roles(bank, team, client, settings, mailoutbox, by_email):
    settings.EMAIL_IS_SET_UP = by_email
    client.force_login(team.manager.user)
    asked = {"email": "Nina@Example.org", "roles": ["writer", "reviewer"]}
    shown = client.post(reverse("admin:invite", args=[bank.code]), asked, follow=True).text
    assert ("/accounts/invitation/" in shown) != by_email
    link, guest = link_in(mailoutbox[0].body if by_email else shown), Client()
    assert link.split("/")[-2] not in str(bank.invitations.values().get())

    assert "too short" in guest.post(link, ACCOUNT | {"password1": "x1y", "password2": "x1y"}).text
    assert "already exists" in guest.post(link, ACCOUNT | {"username": "WRITER"}).text
    guest.post(link, ACCOUNT)
    assert is_in(guest)
    assert (User.objects.get(email="nina@example.org").username, roles_of(bank, "nina")) == (
        "nina",
        set(asked["roles"]),
    )
    assert Client().post(link, ACCOUNT | {"username": "second"}).status_code == 404


def test_a_link_dies_when_it_expires_is_replaced_or_is_withdrawn(bank, team, client):
    first, second = invited(team, bank), invited(team, bank)
    assert [client.get(link).status_code for link in (first, second)] == [404, 200]
    with later(days=7, minutes=1):
        assert client.get(second).status_code == 404
    withdraw_invitation(team.manager, bank.invitations.get())
    assert client.get(second).status_code == 404


def test_an_invitation_falls_with_the_manager_who_made_it(bank, team, client):
    link = invited(team, bank)
    set_roles(OPERATOR, bank, team.manager.user, set())
    assert "no longer stands" in client.post(link, ACCOUNT).text
    assert not User.objects.filter(username="nina").exists()


def test_someone_with_an_account_must_log_in_as_themselves_and_keeps_their_roles(bank, team, client):
    link = invited(team, bank, "writer@example.org")
    assert "log in to accept" in client.post(link, ACCOUNT).text
    client.force_login(team.colleague.user)
    assert "Log out first" in client.post(link).text
    client.force_login(team.writer.user)
    client.post(link)
    assert [roles_of(bank, name) for name in ("writer", "colleague", "nina")] == [
        {"writer", "reviewer"},
        {"writer"},
        set(),
    ]


def test_nobody_is_invited_if_the_email_fails(bank, team, mail, monkeypatch):
    def fail(*message):
        raise OSError("no route")

    monkeypatch.setattr("itembank.accounts.actions.send_mail", fail)
    with pytest.raises(Refusal, match="could not be sent"):
        invited(team, bank)
    assert not bank.invitations.exists()


def test_nobody_signs_up_uninvited(db, client):
    client.post(reverse("account_signup"), ACCOUNT | {"email": "nina@example.org"})
    assert not User.objects.exists()
