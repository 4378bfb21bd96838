"""Telling people what needs them: in the site, and by email where that is set up."""

from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.db.models import QuerySet
from django_q.tasks import async_task

from itembank.actors import ROLES_WITH, Permission
from itembank.models import Bank
from itembank.models.reviews import Notice


def people_who(permission: Permission, bank: Bank) -> QuerySet[User]:
    members = bank.memberships.filter(role__in=ROLES_WITH[permission])
    return User.objects.filter(is_active=True, pk__in=members.values("user")).order_by("username")


def notify(users: Iterable[User], bank: Bank, text: str, url: str = "") -> None:
    """Call it in the transaction that makes the change. `url` is a path in the site.

    Email is not secure: name items by their codes, and quote no item, comment or reason.
    """
    people = [user for user in set(users) if user.is_active]
    notices = Notice.objects.bulk_create(Notice(bank=bank, user=user, text=text, url=url) for user in people)
    for notice in notices:
        if settings.EMAIL_IS_SET_UP and notice.user.email:
            # The worker sends it, so a slow or broken mail server never holds up or undoes the change.
            async_task(email, notice.pk, save=False)


def notify_managers(bank: Bank, text: str, url: str = "") -> None:
    notify(people_who(Permission.MANAGE, bank), bank, text, url)


def email(notice_id: int) -> None:
    notice = Notice.objects.select_related("bank", "user").get(pk=notice_id)
    body = f"{notice.text}\n\n{settings.SITE_URL}{notice.url}\n"
    send_mail(f"Itembank ({notice.bank}): {' '.join(notice.text.split())}"[:150], body, None, [notice.user.email])
