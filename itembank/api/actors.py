"""A token as an actor."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Model, QuerySet

from itembank.actors import Actor, Permission
from itembank.models import Bank
from itembank.models.tokens import Scope

# No scope manages a bank, so a token can never make another.
PERMISSIONS_OF: dict[str, set[Permission]] = {
    Scope.DELIVER: {Permission.DELIVER},
    Scope.READ: {Permission.VIEW},
    Scope.CANDIDATES: {Permission.VIEW_CANDIDATES},
    Scope.AUDIT: {Permission.VIEW_AUDIT},
    Scope.WRITE: {Permission.VIEW, Permission.EDIT_ITEMS, Permission.ASSEMBLE},
    Scope.IMPORT: {Permission.IMPORT_DATA},
    Scope.ANALYSE: {Permission.VIEW, Permission.ANALYSE},
    Scope.APPROVE: {Permission.VIEW, Permission.APPROVE},
}


@dataclass(frozen=True)
class TokenActor(Actor):
    """Has its scopes' permissions in one bank, and none elsewhere."""

    token_id: int
    bank_id: int
    permissions: frozenset[Permission]

    @classmethod
    def with_scopes(cls, token_id: int, bank_id: int, scopes: Iterable[str]) -> TokenActor:
        permissions = frozenset(permission for scope in scopes for permission in PERMISSIONS_OF[scope])
        return cls(user=None, token_id=token_id, bank_id=bank_id, permissions=permissions)

    @property
    def name(self) -> str:
        return f"(token {self.token_id})"

    @property
    def runs_the_site(self) -> bool:
        return False

    def restrict[Row: Model](self, rows: QuerySet[Row], permission: Permission = Permission.VIEW) -> QuerySet[Row]:
        if permission not in self.permissions:
            return rows.none()
        return rows.filter(**{rows.model.bank_path: self.bank_id})  # type: ignore[attr-defined]

    def can(self, permission: Permission, bank: Bank) -> bool:
        return bank.pk == self.bank_id and permission in self.permissions


def scopes_with(permission: Permission) -> list[str]:
    return [str(scope) for scope, permissions in PERMISSIONS_OF.items() if permission in permissions]
