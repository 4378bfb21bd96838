"""A bank's page, and the forms that create it and set its roles and thresholds."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse

from itembank.actions.banks import create_bank, set_roles, set_thresholds
from itembank.actors import ROLES_WITH, Actor, Permission
from itembank.admin.extensions import Button, Content, register_page
from itembank.admin.pages import bound, find_or_404, form_page, list_url
from itembank.admin.records import ListColumn, RecordAdmin, count_of, table_of
from itembank.admin.runs import awaiting_approval
from itembank.errors import Forbidden
from itembank.models import Administration, Bank, Exam, Form, Item, ParameterStatus, ParameterVersion, Role, Sitting
from itembank.reports.description import Link, Section, Table
from itembank.runs.kinds import RUN_KINDS, RunKind
from itembank.thresholds import Thresholds


def with_counts(banks: QuerySet[Bank]) -> QuerySet[Any]:
    current = ParameterVersion.objects.filter(status=ParameterStatus.CURRENT)
    return banks.annotate(
        item_count=count_of(Item.objects.all(), "bank"),
        parameter_count=count_of(current, ParameterVersion.bank_path),
        form_count=count_of(Form.objects.all(), "bank"),
        exam_count=count_of(Exam.objects.all(), "bank"),
        administration_count=count_of(Administration.objects.all(), "bank"),
        sitting_count=count_of(Sitting.objects.all(), Sitting.bank_path),
    )


def figures(bank: Any) -> list[tuple[str, str, str]]:
    """Each count of a bank from `with_counts`: its label, its value and the list behind it."""
    counts = [
        ("Items", bank.item_count, list_url(Item, bank=bank.pk)),
        ("Calibrated", bank.parameter_count, list_url(ParameterVersion, bank=bank.pk, status=ParameterStatus.CURRENT)),
        ("Forms", bank.form_count, list_url(Form, bank=bank.pk)),
        ("Exams", bank.exam_count, list_url(Exam, bank=bank.pk)),
        ("Administrations", bank.administration_count, list_url(Administration, bank=bank.pk)),
        ("Sittings", bank.sitting_count, list_url(Administration, bank=bank.pk)),
    ]
    return [(label, f"{count:,}", url) for label, count, url in counts]


def startable(actor: Actor, bank: Any) -> list[RunKind]:
    """The kinds of run that the actor may start. A bank with no items has nothing to analyse."""
    kinds = [kind for kind in RUN_KINDS.values() if kind.start_form_path and bank.item_count]
    held = {permission for permission in {kind.permission for kind in kinds} if actor.can(permission, bank)}
    return [kind for kind in kinds if kind.permission in held]


def new_bank_buttons(request: HttpRequest) -> list[Button]:
    return [Button("New bank", reverse("admin:create_bank"))] if Actor.of(request).runs_the_site else []


@admin.register(Bank)
class BankAdmin(RecordAdmin[Bank]):
    intro = "A bank measures one construct on one scale. Nothing crosses between banks."
    columns = [
        ListColumn("Bank", str, "code"),
        ListColumn("Name", lambda bank: bank.name, "name"),
        ListColumn("Items", lambda bank: bank.item_count),
        ListColumn("Calibrated", lambda bank: bank.parameter_count),
        ListColumn("Administrations", lambda bank: bank.administration_count),
        ListColumn("Sittings", lambda bank: bank.sitting_count),
    ]
    search_fields = ["code", "name"]
    ordering = ["code"]

    def loaded(self, rows: QuerySet[Bank]) -> QuerySet[Bank]:
        return with_counts(rows)

    def list_buttons(self, request: HttpRequest) -> list[Button]:
        return new_bank_buttons(request)

    def heading(self, bank: Bank) -> str:
        return bank.name or bank.code

    def describe(self, request: HttpRequest, bank: Bank) -> Iterator[Content]:
        context = {"bank": bank, "figures": figures(bank), "kinds": startable(Actor.of(request), bank)}
        yield render_to_string("pages/bank_state.html", context)
        yield from table_of("Awaiting approval", awaiting_approval(bank.runs.all()), without=["Bank", "State"])

    def describe_last(self, request: HttpRequest, bank: Bank) -> Iterator[Content]:
        yield Section("Members", [_members(bank, editable=Actor.of(request).can(Permission.MANAGE, bank))])
        rows = [
            (field.title, f"{getattr(bank.thresholds, name):g}", f"{field.default:g}")
            for name, field in Thresholds.model_fields.items()
        ]
        yield Section("Thresholds", [Table("", ["Threshold", "In this bank", "Default"], rows)])

    def buttons(self, request: HttpRequest, bank: Bank) -> Iterator[Button]:
        if Actor.of(request).can(Permission.MANAGE, bank):
            yield Button("Set roles", reverse("admin:set_roles", args=[bank.code]), menu="Manage")
            yield Button("Set thresholds", reverse("admin:set_thresholds", args=[bank.code]), menu="Manage")


def _members(bank: Bank, *, editable: bool) -> Table:
    held = bank.memberships.order_by("user__username", "role").values_list("user__username", "role")
    protected = set(bank.memberships.filter(user__authenticator__type="totp").values_list("user__username", flat=True))
    rows = []
    for name, pairs in groupby(held, lambda pair: pair[0]):
        roles = [role for _, role in pairs]
        url = reverse("admin:set_roles", args=[bank.code], query={"user": name, "roles": roles})
        labels = ", ".join(Role(role).label for role in roles)
        rows.append((Link(name, url), labels, name in protected) if editable else (name, labels))
    note = "This bank requires two-factor login." if bank.requires_second_factor else ""
    return Table("", ["Person", "Roles", *(["Two-factor login"] if editable else [])], rows, note)


def roles_field(**options: Any) -> forms.Field:
    return forms.TypedMultipleChoiceField(
        choices=Role.choices, coerce=Role, widget=forms.CheckboxSelectMultiple, **options
    )


def roles_guide() -> Table:
    rows = [(role.label, "; ".join(each.value for each in Permission if role in ROLES_WITH[each])) for role in Role]
    return Table("What each role may do", ["Role", "May"], rows, "Writers and reviewers see only their own items.")


class BankForm(forms.Form):
    code = forms.SlugField(help_text="Letters, digits, hyphens and underscores. Commands name the bank by it.")
    name = forms.CharField(required=False)


class RolesForm(forms.Form):
    # Typed, since a list would show the people of other banks.
    user = forms.ModelChoiceField(
        User.objects.all(),
        to_field_name="username",
        widget=forms.TextInput,
        label="Username",
        error_messages={"invalid_choice": "Nobody has that username. Invite them from the bank's page."},
    )
    roles = roles_field(required=False, help_text="These replace the person's. With none ticked, they leave the bank.")


class ThresholdsForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in Thresholds.model_fields.items():
            number = forms.IntegerField if field.annotation is int else forms.FloatField
            self.fields[name] = number(label=field.title, help_text=f"The default is {field.default:g}.")


def create(request: HttpRequest) -> HttpResponse:
    actor = Actor.of(request)
    if not actor.runs_the_site:
        raise Forbidden("Only the site's administrators may create a bank.")
    form = bound(request, BankForm)
    return form_page(request, "New bank", form, lambda form: create_bank(actor, **form.cleaned_data), submit="Create")


def change_roles(request: HttpRequest, code: str) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), Permission.MANAGE, code=code)

    def act(form: RolesForm) -> Bank | str:
        actor = Actor.of(request)
        set_roles(actor, bank, form.cleaned_data["user"], set(form.cleaned_data["roles"]))
        return bank if actor.can(Permission.VIEW, bank) else reverse("admin:index")

    return form_page(request, "Set roles", bound(request, RolesForm), act, content=[roles_guide()], parent=bank)


def change_thresholds(request: HttpRequest, code: str) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), Permission.MANAGE, code=code)

    def act(form: ThresholdsForm) -> Bank:
        set_thresholds(Actor.of(request), bank, form.cleaned_data)
        return bank

    form = bound(request, ThresholdsForm, initial=bank.thresholds.model_dump())
    intro = "The limits past which an analysis raises a flag. A change applies to later runs only."
    return form_page(request, "Set thresholds", form, act, intro=intro, parent=bank)


register_page("banks/new/", create, "create_bank")
register_page("banks/<slug:code>/roles/", change_roles, "set_roles")
register_page("banks/<slug:code>/thresholds/", change_thresholds, "set_thresholds")
