"""A person's own account, and a manager's pages for invitations and two-factor login."""

from collections.abc import Iterator

from allauth.mfa.utils import is_mfa_enabled
from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from itembank.accounts import actions
from itembank.accounts.sessions import needs_second_factor
from itembank.actors import Actor, Permission
from itembank.admin.banks import roles_field, roles_guide
from itembank.admin.extensions import Button, Content, register_button, register_page, register_panel
from itembank.admin.pages import bound, find_or_404, form_page, render_page
from itembank.models import Bank
from itembank.models.accounts import Invitation
from itembank.reports.description import Facts, Link, Table, Text


class InvitationForm(forms.Form):
    email = forms.EmailField(label="Email address")
    roles = roles_field()


class SecondFactorForm(forms.Form):
    required = forms.BooleanField(label="Everyone who can open this bank must use two-factor login", required=False)


def account_page(request: HttpRequest) -> HttpResponse:
    user = Actor.of(request).user
    assert user is not None
    second_factor = ("On" if is_mfa_enabled(user) else "Off") + (" (required)" if needs_second_factor(user) else "")
    facts = [
        ("Username", user.username),
        ("Name", user.get_full_name()),
        ("Email", user.email),
        ("Two-factor login", second_factor),
    ]
    held = user.memberships.select_related("bank").order_by("bank__code", "role")
    content: list[Content] = [
        Facts([fact for fact in facts if fact[1]]),
        Table("Your roles", ["Bank", "Role"], [(each.bank.code, each.get_role_display()) for each in held]),
        Text(f"You are logged out after {settings.SESSION_COOKIE_AGE // 60} minutes without activity."),
    ]
    buttons = [
        Button("Change password", reverse("account_change_password")),
        Button("Two-factor login", reverse("mfa_index")),
    ]
    return render_page(request, "Your account", content, buttons=buttons)


def invite_page(request: HttpRequest, code: str) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), Permission.MANAGE, code=code)

    def act(form: InvitationForm) -> Bank | HttpResponse:
        email, site = form.cleaned_data["email"], settings.SITE_URL or request.build_absolute_uri("/").rstrip("/")
        link = actions.invite(Actor.of(request), bank, email, set(form.cleaned_data["roles"]), site=site)
        if link is None:
            messages.success(request, f"An invitation is on its way to {email}.")
            return bank
        advice = Text(f"This site sends no email, so give this link to {email} yourself. It is shown only now.")
        return render_page(request, "Invitation made", [advice, Text(link, "good")], parent=bank)

    intro = f"The person gets a link that works once, for {actions.INVITATION_DAYS} days."
    form, guide = bound(request, InvitationForm), [roles_guide()]
    return form_page(request, "Invite someone", form, act, submit="Invite", intro=intro, content=guide, parent=bank)


def withdraw_page(request: HttpRequest, pk: int) -> HttpResponse:
    invitation = find_or_404(request, Invitation.objects.all(), Permission.MANAGE, pk=pk)

    def act(form: forms.Form) -> Bank:
        actions.withdraw_invitation(Actor.of(request), invitation)
        return invitation.bank

    intro, form = f"The link for {invitation.email} will stop working.", bound(request, forms.Form)
    return form_page(
        request, "Withdraw an invitation", form, act, submit="Withdraw", intro=intro, parent=invitation.bank
    )


def second_factor_page(request: HttpRequest, code: str) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), Permission.MANAGE, code=code)

    def act(form: SecondFactorForm) -> Bank:
        actions.require_second_factor(Actor.of(request), bank, form.cleaned_data["required"])
        return bank

    form = bound(request, SecondFactorForm, initial={"required": bank.requires_second_factor})
    intro = "Those who have no authenticator app yet, you included, must set one up before they open another page."
    return form_page(request, "Two-factor login", form, act, intro=intro, parent=bank)


def _bank_buttons(request: HttpRequest, bank: Bank) -> Iterator[Button]:
    if Actor.of(request).can(Permission.MANAGE, bank):
        yield Button("Invite someone", reverse("admin:invite", args=[bank.code]), menu="Manage")
        yield Button("Two-factor login", reverse("admin:second_factor_rule", args=[bank.code]), menu="Manage")


def _invitations_panel(request: HttpRequest, bank: Bank) -> Iterator[Content]:
    rows = [
        (
            each.email,
            actions.role_names(each.roles),
            each.expires_at,
            Link("Withdraw", reverse("admin:withdraw_invitation", args=[each.pk])),
        )
        for each in Actor.of(request).restrict(actions.open_invitations().filter(bank=bank), Permission.MANAGE)
    ]
    if rows:
        yield Table("Open invitations", ["Email", "Roles", "Expires (UTC)", "Action"], rows)


register_page("account/", account_page, "account")
register_page("banks/<slug:code>/invite/", invite_page, "invite")
register_page("banks/<slug:code>/two-factor/", second_factor_page, "second_factor_rule")
register_page("invitations/<int:pk>/withdraw/", withdraw_page, "withdraw_invitation")
register_button(Bank, _bank_buttons)
register_panel(Bank, _invitations_panel)
