"""Accounts, for the site's administrators. What a person may do in a bank is set on that bank's page."""

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm

from itembank.actors import Actor

# Importing `UserAdmin` registered these.
admin.site.unregister([Group, User])


@admin.register(User)
class AccountAdmin(UserAdmin[User], ModelAdmin):
    form, add_form, change_password_form = UserChangeForm, UserCreationForm, AdminPasswordChangeForm
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email", "is_active", "is_superuser"]})
    ]
    add_fieldsets = ((None, {"fields": ["username", "password1", "password2"]}),)
    list_display = ["username", "first_name", "last_name", "is_active", "is_superuser", "last_login"]
    list_filter = []

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return Actor.of(request).runs_the_site

    has_add_permission = has_view_permission = has_change_permission

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Runs and revisions name their authors, so an account is made inactive and never deleted."""
        return False
