"""Pages that create an exam, change its rules and import its pools."""

from collections.abc import Iterator

import tomli_w
from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from cat.engine.rules import Rules
from cat.pools import actions
from cat.pools.description import describe_rules
from cat.pools.rules import exam_rules
from cat.pools.tables import read_pool
from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button
from itembank.admin.pages import bound, find_or_404, form_page
from itembank.errors import Refusal
from itembank.models import Bank, Exam, Pool
from itembank.models.base import CODE_LENGTH
from itembank.reports.description import Facts, Section, Text

EXAMPLE_RULES = """\
cut = 0.0
min_items = 60
max_items = 250
estimator = "owen-ml"  # or "eap", "map", "ml", "wle"
randomesque = 15  # choose at random among the 15 most informative; 1 is none
stop = { rule = "confidence", z = 1.65 }  # or { rule = "length" }, { rule = "se", se = 0.3 }
population = { mean = 0.0, sd = 1.0 }

[content]  # optional: each content code's share of a test, adding up to 1
"""


class RulesForm(forms.Form):
    rules = forms.CharField(
        initial=EXAMPLE_RULES,
        widget=forms.Textarea(attrs={"rows": 18, "spellcheck": "false"}),
        help_text="In TOML, as in the file that the create_exam command reads.",
    )


class ExamForm(RulesForm):
    field_order = ["code"]

    code = forms.SlugField(max_length=CODE_LENGTH, help_text="Letters, digits, hyphens and underscores.")


class PoolForm(forms.Form):
    name = forms.CharField(max_length=CODE_LENGTH)
    file = forms.FileField(help_text="CSV or xlsx, with a column named item, and optionally status (pretest).")
    reason = forms.CharField(required=False, help_text="Needed only to use parameters from too few responses.")


def create_exam_page(request: HttpRequest, pk: int) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), Permission.ASSEMBLE, pk=pk)

    def create(form: ExamForm) -> Exam:
        code, rules = form.cleaned_data["code"], Rules.from_toml(form.cleaned_data["rules"])
        if bank.exams.filter(code=code).exists():
            raise Refusal(f"There is already an exam {code!r}. Change its rules from its own page.")
        return actions.create_exam(Actor.of(request), bank, code, rules)[0].exam

    return form_page(request, "Create an exam", bound(request, ExamForm), create, submit="Create", parent=bank)


def rules_page(request: HttpRequest, pk: int) -> HttpResponse:
    exam = find_or_404(request, Exam.objects.all(), Permission.ASSEMBLE, pk=pk)

    def change(form: RulesForm) -> Exam:
        actions.create_exam(Actor.of(request), exam.bank, exam.code, Rules.from_toml(form.cleaned_data["rules"]))
        return exam

    current = Rules.from_mapping(exam.current_rules().rules).model_dump(mode="json", exclude_none=True)
    form = bound(request, RulesForm, initial={"rules": tomli_w.dumps(current)})
    intro = "A change adds a version of the rules, and makes the exam's comparability studies stale."
    return form_page(request, "Change the rules", form, change, intro=intro, parent=exam)


def import_pool_page(request: HttpRequest, pk: int) -> HttpResponse:
    exam = find_or_404(request, Exam.objects.all(), Permission.ASSEMBLE, pk=pk)

    def freeze(form: PoolForm) -> Pool:
        data = form.cleaned_data
        roles = read_pool(data["file"])
        return actions.import_pool(Actor.of(request), exam, data["name"], roles, reason=data["reason"])[0]

    intro = "The pool is frozen at once, with each item's live revision and approved parameters."
    form = bound(request, PoolForm)
    return form_page(request, "Import a pool", form, freeze, submit="Import", intro=intro, parent=exam)


def bank_buttons(request: HttpRequest, bank: Bank) -> Iterator[Button]:
    if Actor.of(request).can(Permission.ASSEMBLE, bank):
        yield Button("Create an exam", reverse("admin:create_exam", args=[bank.pk]))


def exam_buttons(request: HttpRequest, exam: Exam) -> Iterator[Button]:
    if Actor.of(request).can(Permission.ASSEMBLE, exam.bank):
        yield Button("Change the rules", reverse("admin:exam_rules", args=[exam.pk]))
        yield Button("Import a pool", reverse("admin:import_pool", args=[exam.pk]))


def rules_panel(request: HttpRequest, exam: Exam) -> Iterator[Section]:
    try:
        yield Section("Rules in force", [Facts(describe_rules(exam_rules(exam)))])
    except Refusal as refusal:
        yield Section("Rules in force", [Text(str(refusal), "bad")])
