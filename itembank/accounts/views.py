"""The pages that someone reaches before they have logged in."""

from allauth.account import views as allauth_views
from allauth.account.utils import perform_login
from django import forms
from django.conf import settings
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from itembank.accounts.actions import accept_invitation, find_invitation, role_names
from itembank.errors import Refusal


class NewAccountForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["first_name", "last_name", "username"]
        help_texts = {"username": "Letters, digits and . + - _ only."}

    password1 = forms.CharField(
        label="Password",
        strip=False,
        help_text="At least 12 characters. A few unrelated words make a good one.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean_username(self) -> str:
        # It could be someone else's address, which also serves to log in.
        if "@" in self.cleaned_data["username"]:
            raise forms.ValidationError("Choose a username without @.")
        return super().clean_username()


def _notice(request: HttpRequest, title: str, text: str, status: int = 200) -> HttpResponse:
    return render(request, "accounts/notice.html", {"title": title, "text": text}, status=status)


@never_cache
def invitation_page(request: HttpRequest, token: str) -> HttpResponse:
    if (invitation := find_invitation(token)) is None:
        text = "It has been used, withdrawn or replaced, or it has expired. Ask the bank's manager for a new one."
        return _notice(request, "This invitation no longer stands", text, 404)
    known = request.user if isinstance(request.user, User) else None
    is_new = not known and not User.objects.filter(email__iexact=invitation.email).exists()
    form, refusal = NewAccountForm(request.POST or None) if is_new else None, None
    if request.method == "POST" and (user := form.save(commit=False) if form and form.is_valid() else known):
        try:
            accept_invitation(invitation, user)
        except Refusal as refused:
            refusal = refused
        else:
            return redirect("admin:index") if known else perform_login(request, user)
    context = {"invitation": invitation, "roles": role_names(invitation.roles), "form": form, "refusal": refusal}
    return render(request, "accounts/invitation.html", context)


def reset_password(request: HttpRequest) -> HttpResponse:
    if settings.EMAIL_IS_SET_UP:
        return allauth_views.password_reset(request)
    text = "This site does not send email. Ask one of its administrators to set a new password for you."
    return _notice(request, "Forgotten your password?", text)
