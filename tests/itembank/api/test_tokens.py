from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.urls import reverse
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application

from itembank.actions.banks import create_bank
from itembank.actors import OPERATOR, Permission
from itembank.api.actors import TokenActor
from itembank.api.tokens import create_token
from itembank.errors import Forbidden
from itembank.models import Bank, Role
from itembank.models.tokens import Scope, Token

START = "/api/v1/exams/none/sittings/"


@pytest.fixture
def post(client):
    def send(secret, body="{}", content_type="application/json", url=START):
        return client.post(url, body, content_type, headers={"Authorization": f"Bearer {secret}"})

    return send


@pytest.fixture
def secret(bank):
    return create_token(OPERATOR, bank, ["deliver"])[1]


def test_a_token_is_stored_only_as_a_hash_and_works_until_revoked(bank, command, post):
    made = command("create_token", "nursing", "--scope", "deliver", "--name", "test centre")
    stored = [*AccessToken.objects.values(), *Application.objects.values(), *bank.audit_events.values()]
    assert made["token"] not in str([*stored, *Token.objects.values(), command("list_tokens", "nursing")])
    assert post(made["token"]).status_code == 404
    assert command("revoke_token", "nursing", made["id"])["state"] == "revoked"
    assert post(made["token"]).status_code == 401
    assert [event.action for event in bank.audit_events.order_by("pk")][-2:] == ["create token", "revoke token"]
    with pytest.raises(CommandError, match="from 1 to"):
        command("create_token", "nursing", "--scope", "read", "--days", 0)


def test_a_missing_unknown_expired_or_underscoped_token_is_refused(bank, secret, client, post):
    anonymous = client.post(START)
    assert (anonymous.status_code, anonymous["WWW-Authenticate"]) == (401, "Bearer")
    assert post(secret + "x").json()["code"] == "unauthenticated"
    other = post(create_token(OPERATOR, bank, set(Scope.values) - {"deliver"})[1])
    assert other.json() == {
        "error": "This route needs a token with the scope deliver.",
        "code": "forbidden",
        "problems": [],
    }
    Token.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert post(secret).status_code == 401


def test_an_access_token_cannot_have_more_than_its_token_grants(bank, post):
    secret = create_token(OPERATOR, bank, ["read"])[1]
    AccessToken.objects.update(scope="read deliver")
    assert post(secret).status_code == 403


def test_a_token_acts_in_its_own_bank_and_never_manages(bank):
    other, actor = create_bank(OPERATOR, "other"), TokenActor.with_scopes(1, bank.pk, Scope.values)
    assert list(actor.restrict(Bank.objects.all())) == [bank]
    assert not actor.runs_the_site
    assert not any(actor.can(permission, other) for permission in Permission)
    assert not TokenActor.with_scopes(1, bank.pk, ["deliver"]).restrict(Bank.objects.all()).exists()
    with pytest.raises(Forbidden):
        create_token(actor, bank, ["read"])


def test_a_manager_makes_and_revokes_a_token_on_its_page(bank, member, client, post):
    client.force_login(member(bank, Role.MANAGER).user)
    shown = client.post(
        reverse("admin:create_token", args=["nursing"]), {"name": "TAO", "scopes": "deliver", "days": 9}
    )
    secret = "itembank_" + shown.text.split(">itembank_")[1].split("<")[0]
    listed = client.get(reverse("admin:tokens", args=["nursing"])).text
    assert ("TAO" in listed, secret in listed, post(secret).status_code) == (True, False, 404)
    client.post(reverse("admin:revoke_token", args=["nursing"]), {"token": Token.objects.get().pk})
    assert post(secret).status_code == 401


@pytest.mark.parametrize(
    ("body", "content_type", "status", "cause"),
    [
        ("{", "application/json", 400, "not valid JSON"),
        ('{"candidate": NaN}', "application/json", 400, "not valid JSON"),
        ('{"candidate": "\\ud800"}', "application/json", 400, "not valid JSON"),
        ('{"attributes": {"\\u0000": ""}}', "application/json", 400, "null character"),
        pytest.param("[" * 5000, "application/json", 400, "recursion limit", id="deep"),
        pytest.param(" " * 70_000, "application/json", 413, "65,536 bytes", id="large"),
        ("candidate=c", "application/x-www-form-urlencoded", 415, "Unsupported"),
        ('{"candidate": "c", "seed": 1}', "application/json", 400, "no such field"),
        ('{"candidate": 7}', "application/json", 400, "in quotes"),
        ("[]", "application/json", 400, "Expected a dictionary"),
    ],
)
def test_a_bad_body_is_refused_in_the_one_shape(bank, secret, post, body, content_type, status, cause):
    bank.exams.create(code="none")
    reply = post(secret, body, content_type)
    assert (reply.status_code, list(reply.json())) == (status, ["error", "code", "problems"])
    assert cause in reply.text


def test_an_unknown_or_impossible_address_is_refused_as_json(secret, post):
    assert post(secret, url="/api/v1/exams/rn/sittings").json()["code"] == "not-found"
    assert post(secret, url="/api/v1/forms/a%00/sittings/").json()["code"] == "invalid"


def test_each_token_has_a_rate_of_its_own(bank, post, settings, monkeypatch):
    monkeypatch.setattr("itembank.api.limits.time", lambda: 130.0)
    settings.API_REQUESTS_PER_MINUTE = 2
    first, second = (create_token(OPERATOR, bank, ["deliver"])[1] for _ in range(2))
    assert [post(secret).status_code for secret in (first, first, first, second)] == [404, 404, 429, 404]
    assert post(first)["Retry-After"] == "50"


def test_the_docs_load_nothing_from_another_site(client, db):
    page = client.get(reverse("api_docs")).text
    assert "swagger-ui-bundle.js" in page
    assert "://" not in page
