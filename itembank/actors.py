"""Who is acting, and what their roles allow."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import reduce
from operator import or_
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model, QuerySet
from django.http import HttpRequest

from itembank.actions.bulk import insert_rows
from itembank.errors import Forbidden, Refusal
from itembank.models import AuditEvent, Bank, Membership, Role


class Permission(Enum):
    VIEW = "view the bank"
    VIEW_CANDIDATES = "view candidates and their results"
    VIEW_AUDIT = "view the audit trail"
    # These two reach only the person's own items: see `itembank.visibility`.
    WRITE_ITEMS = "write items"
    REVIEW_ITEMS = "review items"
    EDIT_ITEMS = "change items"
    IMPORT_DATA = "import responses and parameters"
    ANALYSE = "run analyses"
    APPROVE = "approve analyses and correct keys"
    ASSEMBLE = "build exams, forms and pools"
    MANAGE = "manage the bank"
    # No role has this: it is for tokens and the site's administrators.
    DELIVER = "deliver exams"


_ANALYSTS = {Role.PSYCHOMETRICIAN, Role.MANAGER}
_BUILDERS = {*_ANALYSTS, Role.TEST_DEVELOPER}
ROLES_WITH = {
    Permission.VIEW: {*_BUILDERS, Role.AUDITOR},
    Permission.VIEW_CANDIDATES: {*_ANALYSTS, Role.AUDITOR},
    Permission.VIEW_AUDIT: {Role.MANAGER, Role.AUDITOR},
    Permission.WRITE_ITEMS: {*_BUILDERS, Role.WRITER},
    Permission.REVIEW_ITEMS: {*_BUILDERS, Role.REVIEWER},
    Permission.EDIT_ITEMS: _BUILDERS,
    Permission.IMPORT_DATA: _ANALYSTS,
    Permission.ANALYSE: _ANALYSTS,
    Permission.APPROVE: _ANALYSTS,
    Permission.ASSEMBLE: _BUILDERS,
    Permission.MANAGE: {Role.MANAGER},
    Permission.DELIVER: set(),
}
# Every role has at least one of these.
ANY_ROLE = (Permission.VIEW, Permission.WRITE_ITEMS, Permission.REVIEW_ITEMS)


@dataclass(frozen=True)
class Actor:
    """A person, or `OPERATOR`. Every action takes one, so that no caller can skip the check by passing none."""

    user: User | None

    @classmethod
    def of(cls, request: HttpRequest) -> Actor:
        if not isinstance(request.user, User):
            raise Forbidden("Log in first.")
        return cls(request.user)

    @property
    def name(self) -> str:
        # Brackets cannot occur in a user name.
        return self.user.username if self.user else "(operator)"

    @property
    def runs_the_site(self) -> bool:
        return self.user is None or (self.user.is_active and self.user.is_superuser)

    def restrict[Row: Model](self, rows: QuerySet[Row], permission: Permission = Permission.VIEW) -> QuerySet[Row]:
        """Narrow a query to the banks in which this actor has the permission."""
        if self.runs_the_site:
            return rows
        held = Membership.objects.filter(user=self.user, user__is_active=True, role__in=ROLES_WITH[permission])
        return rows.filter(**{f"{rows.model.bank_path}__in": held.values("bank")})  # type: ignore[attr-defined]

    def restrict_to_any[Row: Model](self, rows: QuerySet[Row], permissions: Iterable[Permission]) -> QuerySet[Row]:
        return reduce(or_, (self.restrict(rows, permission) for permission in permissions))

    def can(self, permission: Permission, bank: Bank) -> bool:
        return self.runs_the_site or self.restrict(Bank.objects.filter(pk=bank.pk), permission).exists()

    def require(self, permission: Permission, bank: Bank) -> None:
        if not self.can(permission, bank):
            raise Forbidden(f"{self.name} may not {permission.value} in {bank}.")

    def require_somewhere(self, *permissions: Permission) -> None:
        """For a page that belongs to no one bank."""
        if not (self.runs_the_site or self.restrict_to_any(Bank.objects.all(), permissions).exists()):
            raise Forbidden(f"{self.name} may not {permissions[0].value}.")

    def find[Row: Model](self, rows: QuerySet[Row], permission: Permission = Permission.VIEW, **lookup: Any) -> Row:
        """The one row that matches. A row in another bank is refused just as a missing one is."""
        row = self.restrict(rows, permission).filter(**lookup).first()
        if row is None:
            wanted = ", ".join(repr(value) for value in lookup.values())
            raise Refusal(f"There is no {rows.model._meta.verbose_name} {wanted}.")
        return row

    def record(
        self,
        bank: Bank,
        action: str,
        subject: Model,
        *,
        before: dict[str, Any] | None = None,
        after: dict[str, Any] | None = None,
        reason: str = "",
    ) -> None:
        """Add to the audit trail. Call it in the transaction that makes the change."""
        AuditEvent.objects.create(
            bank=bank,
            actor=self.name,
            action=action,
            subject_type=str(subject._meta.model_name),
            subject_id=str(subject.pk),
            subject=str(subject)[:300],
            before=before or {},
            after=after or {},
            reason=reason,
        )

    def record_each(
        self,
        bank: Bank,
        action: str,
        subjects: Sequence[Model],
        *,
        before: Sequence[dict[str, Any]] = (),
        after: dict[str, Any] | None = None,
    ) -> None:
        """An event for each of many rows of one kind. `before` has an entry for each, and `after` is for all."""
        if not subjects:
            return
        kind = str(subjects[0]._meta.model_name)
        event = AuditEvent(bank=bank, actor=self.name, action=action, subject_type=kind, after=after or {})
        pairs = zip(subjects, before or [{}] * len(subjects), strict=True)
        rows = [(str(row.pk), str(row)[:300], json.dumps(former)) for row, former in pairs]
        with transaction.atomic():
            insert_rows(event, ["subject_id", "subject", "before"], rows)


# Whoever can run commands on the machine.
OPERATOR = Actor(None)
