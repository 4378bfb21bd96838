"""The page on which a bank's manager lists, makes and revokes its tokens."""

from collections.abc import Iterator

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button
from itembank.admin.pages import bound, find_or_404, form_page, render_page
from itembank.api.tokens import DEFAULT_DAYS, MOST_DAYS, create_token, revoke_token
from itembank.models import Bank
from itembank.models.tokens import Scope, Token
from itembank.reports.description import Block, Facts, Link, Table, Text


class TokenForm(forms.Form):
    name = forms.CharField(help_text="The system that will hold it.")
    scopes = forms.MultipleChoiceField(choices=Scope.choices, widget=forms.CheckboxSelectMultiple)
    days = forms.IntegerField(label="Days until it expires", initial=DEFAULT_DAYS, min_value=1, max_value=MOST_DAYS)


def _managed(request: HttpRequest, code: str) -> Bank:
    return find_or_404(request, Bank.objects.all(), Permission.MANAGE, code=code)


def _list_url(bank: Bank) -> str:
    return reverse("admin:tokens", args=[bank.code])


def token_list(request: HttpRequest, code: str) -> HttpResponse:
    bank = _managed(request, code)
    revoke_url = reverse("admin:revoke_token", args=[bank.code])
    rows = [
        (
            token.pk,
            token.name,
            ", ".join(token.scopes),
            token.state.capitalize(),
            token.expires_at.date(),
            token.created_by,
            Link("Revoke", f"{revoke_url}?token={token.pk}") if token.state == "active" else None,
        )
        for token in bank.tokens.order_by("-pk")
    ]
    table = Table("", ["Token", "Name", "Scopes", "State", "Expires", "Made by", "Action"], rows)
    buttons = [
        Button("New token", reverse("admin:create_token", args=[bank.code]), primary=True),
        Button("API reference", reverse("api_docs")),
    ]
    intro = "A token lets another system use this bank through the API, within its scopes."
    return render_page(request, "API tokens", [table], parent=bank, buttons=buttons, context={"intro": intro})


def create(request: HttpRequest, code: str) -> HttpResponse:
    bank = _managed(request, code)

    def act(form: TokenForm) -> HttpResponse:
        token, secret = create_token(Actor.of(request), bank, **form.cleaned_data)
        content: list[Block] = [
            Text("Copy the token now. Only its hash is stored, so it cannot be shown again.", "caution"),
            Table("", ["Token"], [[secret]]),
            Facts([("Scopes", ", ".join(token.scopes)), ("Expires", token.expires_at.date())]),
            Table("For OAuth clients, which use the token as their secret", ["Client id"], [[token.client.client_id]]),
        ]
        return render_page(request, token.name, content, parent=bank, buttons=[Button("Done", _list_url(bank))])

    return form_page(request, "New token", bound(request, TokenForm), act, submit="Create", parent=bank)


def revoke(request: HttpRequest, code: str) -> HttpResponse:
    bank = _managed(request, code)

    class RevokeForm(forms.Form):
        token = forms.ModelChoiceField[Token](bank.tokens.filter(revoked_at=None).order_by("pk"))

    def act(form: RevokeForm) -> str:
        revoke_token(Actor.of(request), form.cleaned_data["token"])
        return _list_url(bank)

    intro = "The token is refused from its next request. Sittings that it began can go on with another token."
    form = bound(request, RevokeForm)
    return form_page(request, "Revoke a token", form, act, submit="Revoke", intro=intro, parent=bank)


def bank_buttons(request: HttpRequest, bank: Bank) -> Iterator[Button]:
    if Actor.of(request).can(Permission.MANAGE, bank):
        yield Button("API tokens", _list_url(bank), menu="Manage")
