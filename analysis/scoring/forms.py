"""The start pages of scoring and standard setting."""

from typing import Any

from django import forms
from django.utils import timezone

from analysis.irt.scoring.methods import ESTIMATORS
from analysis.scoring.reporting import SCALE_FIELDS, read_levels
from itembank.models import Administration, Exam, Form
from itembank.runs.forms import SelectionField, StartForm


def frozen_form_field(**options: Any) -> forms.ModelChoiceField:
    return forms.ModelChoiceField(
        Form.objects.exclude(frozen_at=None).order_by("code"), to_field_name="code", **options
    )


def day_field(**options: Any) -> forms.DateField:
    return forms.DateField(initial=timezone.localdate, widget=forms.DateInput(attrs={"type": "date"}), **options)


class ScoringForm(StartForm):
    administration = forms.ModelChoiceField(Administration.objects.all(), to_field_name="code")
    estimator = forms.ChoiceField(
        choices=[("", "The form's conversion table, or else WLE"), *((name, name.upper()) for name in ESTIMATORS)],
        required=False,
    )
    prior_mean = forms.FloatField(required=False, help_text="For EAP and MAP. The default is 0.")
    prior_sd = forms.FloatField(label="Prior SD", required=False, help_text="For EAP and MAP. The default is 1.")
    reference_form = frozen_form_field(required=False, help_text="Adds each candidate's expected score on this form.")
    selection = SelectionField()


class StandardForm(StartForm):
    ratings = forms.FileField(
        required=False,
        help_text="Angoff: the columns judge, item and rating, with 65% written as 0.65. Bookmark: judge and page.",
    )
    form = frozen_form_field(required=False, help_text="The form that was judged. Bookmarks need it.")
    response_probability = forms.FloatField(required=False, help_text="For bookmarks. The default is two thirds.")
    cut = forms.FloatField(required=False, help_text="A theta that the board has chosen, in place of the panel's.")
    effective_from = day_field(help_text="Administrations held from this day on are scored against it.")
    exam = forms.ModelChoiceField(
        Exam.objects.all(), to_field_name="code", required=False, label="Applies to", empty_label="Fixed forms"
    )
    administration = forms.ModelChoiceField(
        Administration.objects.all(),
        to_field_name="code",
        required=False,
        help_text="Shows the pass rate that follows.",
    )
    selection = SelectionField()
    slope = forms.FloatField(
        label="Reported points per unit of theta",
        required=False,
        help_text="Whatever you leave empty about the scale stays as it is. A first scale is 50 + 10 theta.",
    )
    intercept = forms.FloatField(label="Reported score at a theta of 0", required=False)
    passing_score = forms.FloatField(label="Or the reported score at the cut", required=False)
    step = forms.FloatField(label="Round to the nearest", required=False)
    floor = forms.FloatField(required=False)
    ceiling = forms.FloatField(required=False)
    levels = forms.CharField(
        label="Performance levels",
        required=False,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text="One to a line, with its lowest theta, such as Proficient=0.4.",
    )

    def run_settings(self) -> dict[str, Any]:
        # Imported here, since it loads the mathematics.
        from analysis.scoring.files import read_ratings

        settings = super().run_settings()
        upload = settings.pop("ratings", None)
        scale = {name: settings.pop(name) for name in SCALE_FIELDS if name in settings}
        levels = read_levels([line for line in settings.get("levels", "").splitlines() if line.strip()])
        return settings | {"scale": scale, "levels": levels} | (read_ratings(upload) if upload else {})
