"""Accounts, for the site's administrators. What a person may do in a bank is set on that bank's page."""

from typing import Any

from allauth.account.models import EmailAddress
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm

from itembank.accounts.actions import reset_second_factor
from itembank.accounts.events import record_for
from itembank.actors import Actor
from itembank.errors import Refusal

# Importing `UserAdmin` registered these.
admin.site.unregister([Group, User])


@admin.register(User)
class AccountAdmin(UserAdmin[User], ModelAdmin):
    form, add_form, change_password_form = UserChangeForm, UserCreationForm, AdminPasswordChangeForm
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email", "is_active", "is_superuser"]})
    ]
    add_fieldsets = ((None, {"fields": ["username", "email", "password1", "password2"]}),)
    list_display = ["username", "first_name", "last_name", "is_active", "is_superuser", "last_login"]
    list_filter = []
    actions = ["reset_second_factors"]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.email = obj.email.lower()
        super().save_model(request, obj, form, change)
        # A former address must not go on receiving password resets.
        EmailAddress.objects.filter(user=obj).exclude(email=obj.email).delete()

    def log_change(self, request: HttpRequest, obj: User, message: Any) -> Any:
        changed = [field for part in message for field in part["changed"]["fields"]]
        record_for(obj, "change account", by=Actor.of(request), changed=", ".join(changed))
        return super().log_change(request, obj, message)

    @admin.action(description="Reset two-factor login", permissions=["change"])
    def reset_second_factors(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            try:
                reset_second_factor(Actor.of(request), user)
            except Refusal as refusal:
                messages.warning(request, refusal.message)
            else:
                messages.success(request, f"{user} has no second factor now.")

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return Actor.of(request).runs_the_site

    has_add_permission = has_view_permission = has_change_permission

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Runs and revisions name their authors, so an account is made inactive and never deleted."""
        return False
