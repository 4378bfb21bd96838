"""A kind of run with no mathematics, for the pages that every kind shares."""

from django import forms

from itembank.actors import Permission
from itembank.errors import Problem, Refusal
from itembank.models import Administration
from itembank.runs.forms import ApprovalForm, StartForm
from itembank.runs.kinds import Outcome, RunKind, Runner, RunSettings, Scope
from tests.itembank.reports.example import example_report


class Settings(RunSettings):
    administration: str
    size: int = 1


class ExampleRunner(Runner):
    settings_class = Settings

    def scope(self, job):
        if job.settings.size < 0:
            raise Refusal("The size is wrong.", [Problem("below zero", row=3, value="<b>")])
        held = job.bank.administrations.get(code=job.settings.administration)
        return Scope(held.code, administrations=[held])

    def compute(self, job):
        if job.settings.size == 0:
            raise Refusal("There is nothing to count.")
        return Outcome({}, "feedface", warnings=["Few candidates."])

    def report(self, run):
        return example_report()

    def summary(self, run):
        return {}

    def approve(self, actor, run, choices):
        return run


class ExampleStart(StartForm):
    administration = forms.ModelChoiceField(Administration.objects.all(), to_field_name="code")
    size = forms.IntegerField(initial=1)


class ExampleApproval(ApprovalForm):
    reason = forms.CharField()


KIND = RunKind(
    "example",
    "Example",
    "Counts nothing.",
    Permission.ANALYSE,
    f"{__name__}.ExampleRunner",
    f"{__name__}.ExampleStart",
    f"{__name__}.ExampleApproval",
    names_candidates=True,
)
