import time
from unittest.mock import patch

from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.test import Client
from django.urls import reverse

from itembank.accounts.actions import require_second_factor
from tests.itembank.accounts.logging_in import NEW_PASSWORD, PASSWORD, actions_of, is_in, later, link_in, log_in


def code(secret, steps_ahead=0):
    return {"code": format_hotp_value(hotp_value(secret, int(time.time()) // 30 + steps_ahead))}


def set_up_an_app(client):
    client.post(reverse("account_reauthenticate"), {"password": PASSWORD})
    secret = client.get(reverse("mfa_activate_totp")).context["form"].secret
    # The test's own transaction never commits.
    with patch("django.db.transaction.on_commit", lambda callback: callback()):
        reply = client.post(reverse("mfa_activate_totp"), code(secret))
    assert reply.url == reverse("mfa_view_recovery_codes")
    return secret


def test_a_login_takes_a_name_or_an_address_and_is_audited(bank, writer, client):
    assert "do not match" in log_in(client, password="wrong").text
    client.post("/admin/login/", {"username": "writer", "password": PASSWORD})
    assert not is_in(client)
    log_in(client, "Writer@example.org")
    assert is_in(client)
    assert actions_of(bank, "writer") == ["fail to log in", "log in"]
    writer.is_active = False
    writer.save()
    assert not is_in(client)


def test_ten_wrong_passwords_lock_an_account_for_a_while(writer, client):
    for attempt in range(10):
        log_in(Client(REMOTE_ADDR=f"192.0.2.{attempt}"), password="wrong")
    for login in ("writer", "WRITER", "writer@example.org"):
        assert "Too many failed attempts" in log_in(client, login).text, login
    assert not is_in(client)
    with later(minutes=16):
        log_in(client)
        assert is_in(client)


def test_a_session_lasts_while_it_is_used_and_polling_is_not_use(writer, client):
    log_in(client)
    for minutes in (25, 50):
        with later(minutes=minutes):
            assert is_in(client)
    with later(minutes=75):
        assert client.get(reverse("admin:account"), headers={"Sec-Fetch-Dest": "empty"}).status_code == 200
    with later(minutes=81):
        assert not is_in(client)


def test_a_reset_link_works_once_and_ends_a_lockout_and_other_sessions(bank, writer, client, mail):
    log_in(elsewhere := Client())
    for _ in range(10):
        log_in(client, password="wrong")
    addresses = ("nobody@example.org", writer.email)
    replies = [client.post(reverse("account_reset_password"), {"email": each}) for each in addresses]
    assert replies[0].url == replies[1].url
    (message,) = mail
    client.post(client.get(link_in(message.body)).url, {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD})
    assert "reset password" in actions_of(bank, "writer")
    assert not is_in(elsewhere)
    assert Client().get(link_in(message.body), follow=True).context["token_fail"]
    assert "do not match" in log_in(client).text
    log_in(client, password=NEW_PASSWORD)
    assert is_in(client)


def test_without_email_a_reset_says_whom_to_ask(writer, client, mailoutbox):
    assert "administrators" in client.post(reverse("account_reset_password"), {"email": writer.email}).text
    assert not mailoutbox


def test_a_bank_can_require_a_second_factor(bank, team, writer, client, command):
    log_in(client)
    require_second_factor(team.manager, bank, True)
    assert client.get(reverse("admin:my_items")).url.startswith(reverse("mfa_activate_totp"))
    secret = set_up_an_app(client)
    assert is_in(client)

    first, second, fresh = Client(), Client(), code(secret, 1)
    for each in (first, second):
        assert log_in(each).url == reverse("mfa_authenticate")
        assert not is_in(each)
        each.post(reverse("mfa_authenticate"), fresh)
    assert (is_in(first), is_in(second)) == (True, False)

    recovery = writer.authenticator_set.get(type="recovery_codes").wrap().get_unused_codes()[0]
    second.post(reverse("mfa_authenticate"), {"code": recovery})
    assert is_in(second)

    command("reset_second_factor", "writer")
    log_in(third := Client())
    assert third.get(reverse("admin:my_items")).url.startswith(reverse("mfa_activate_totp"))


def test_wrong_codes_lock_an_account_even_between_right_passwords(writer, client):
    log_in(client)
    secret, guesser = set_up_an_app(client), Client()
    for attempt in range(10):
        if attempt % 4 == 0:
            log_in(guesser := Client())
        guesser.post(reverse("mfa_authenticate"), {"code": "wrong"})
    guesser.post(reverse("mfa_authenticate"), code(secret, 1))
    assert not is_in(guesser)
