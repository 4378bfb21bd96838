"""Invitations, and the rules of second factors."""

import hashlib
import secrets
from datetime import timedelta

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from itembank.accounts.events import record_for
from itembank.actions.banks import lock, set_roles
from itembank.actors import Actor, Permission
from itembank.errors import Forbidden, Refusal
from itembank.models import Bank, Role
from itembank.models.accounts import Invitation
from itembank.validation import check_fields

INVITATION_DAYS = 7


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).select_related("bank", "invited_by")


def find_invitation(token: str) -> Invitation | None:
    return open_invitations().filter(token_hash=_hashed(token)).first()


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def role_names(roles: list[str]) -> str:
    return ", ".join(Role(role).label.lower() for role in roles)


def invite(actor: Actor, bank: Bank, email: str, roles: set[Role], *, site: str) -> str | None:
    """Email a link, or return it where email is not set up. It replaces any earlier one for that address."""
    actor.require(Permission.MANAGE, bank)
    if not roles:
        raise Refusal("An invitation needs at least one role.")
    token = secrets.token_urlsafe(32)
    invitation = Invitation(
        bank=bank,
        email=email.lower(),
        roles=sorted(roles),
        token_hash=_hashed(token),
        was_emailed=settings.EMAIL_IS_SET_UP,
        invited_by=actor.user,
        expires_at=timezone.now() + timedelta(days=INVITATION_DAYS),
    )
    check_fields(invitation, "email")
    link = site + reverse("accept_invitation", args=[token])
    # Sent first, so that a slow mail server holds no lock and a failure stores nothing.
    if invitation.was_emailed:
        _send(invitation, link)
    with transaction.atomic():
        lock(bank)
        bank.invitations.filter(email=invitation.email).delete()
        invitation.save()
        actor.record(bank, "invite", invitation, after={"roles": invitation.roles})
    return None if invitation.was_emailed else link


def _send(invitation: Invitation, link: str) -> None:
    context = {"invitation": invitation, "roles": role_names(invitation.roles), "link": link, "days": INVITATION_DAYS}
    body = render_to_string("accounts/invitation.txt", context)
    try:
        send_mail(f"An invitation to the item bank {invitation.bank}", body, None, [invitation.email])
    except OSError as error:
        raise Refusal(f"The email could not be sent, so nobody was invited: {error}") from None


@transaction.atomic
def withdraw_invitation(actor: Actor, invitation: Invitation) -> None:
    actor.require(Permission.MANAGE, invitation.bank)
    actor.record(invitation.bank, "withdraw invitation", invitation)
    invitation.delete()


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> None:
    """Add the roles to this person's, on the authority of whoever invited them. A new `user` is saved."""
    bank, inviter = invitation.bank, Actor(invitation.invited_by)
    lock(bank)
    if not open_invitations().filter(pk=invitation.pk).exists() or not inviter.can(Permission.MANAGE, bank):
        raise Refusal("This invitation no longer stands. Ask the bank's manager for a new one.")
    if user.pk is None:
        user.email = invitation.email
        user.save()
        EmailAddress.objects.create(user=user, email=user.email, primary=True, verified=invitation.was_emailed)
    elif user.email and user.email.lower() != invitation.email:
        raise Refusal(f"This invitation is for {invitation.email}, and you are logged in as {user}. Log out first.")
    held = bank.memberships.filter(user=user).values_list("role", flat=True)
    set_roles(inviter, bank, user, set(map(Role, [*held, *invitation.roles])))
    Actor(user).record(bank, "accept invitation", invitation)
    invitation.delete()


@transaction.atomic
def require_second_factor(actor: Actor, bank: Bank, required: bool) -> None:
    actor.require(Permission.MANAGE, bank)
    lock(bank)
    before, bank.requires_second_factor = bank.requires_second_factor, required
    bank.save(update_fields=["requires_second_factor"])
    actor.record(bank, "set two-factor rule", bank, before={"required": before}, after={"required": required})


@transaction.atomic
def reset_second_factor(actor: Actor, user: User) -> None:
    """For someone who has lost both their phone and their recovery codes."""
    if not actor.runs_the_site:
        raise Forbidden("Only the site's administrators may reset a second factor.")
    if not Authenticator.objects.filter(user=user).delete()[0]:
        raise Refusal(f"{user} has no second factor.")
    record_for(user, "reset second factor", by=actor)
