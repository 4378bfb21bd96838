"""The start page of an equating."""

from django import forms

from analysis.equating.settings import CLASSICAL_METHODS
from analysis.scoring.forms import day_field, frozen_form_field
from itembank.models import Administration
from itembank.runs.forms import SelectionField, StartForm

METHOD_CHOICES = [
    (
        "From item parameters",
        [
            ("true-score", "True score"),
            ("observed-score", "Observed score"),
            ("eap", "Summed-score EAP, with no base form"),
        ],
    ),
    ("From candidates' scores", [(name, name.replace("-", " ").capitalize()) for name in CLASSICAL_METHODS]),
]
DESIGN_CHOICES = [
    ("", "Work it out from the data"),
    ("anchor", "Common items"),
    ("single-group", "Candidates who sat both forms"),
    ("random-groups", "The forms were handed out at random"),
]


class EquatingForm(StartForm):
    form = frozen_form_field()
    base = frozen_form_field(required=False, help_text="With none, the table comes from the form's own parameters.")
    method = forms.ChoiceField(choices=METHOD_CHOICES)
    on = day_field(label="For the passing standard in force on")
    administrations = forms.ModelMultipleChoiceField(
        Administration.objects.exclude(form=None),
        to_field_name="code",
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="By default, all that gave the forms.",
    )
    selection = SelectionField()
    group = forms.CharField(required=False, help_text="A candidate attribute, to check invariance across its groups.")
    mean = forms.FloatField(label="Population mean", required=False, help_text="By default, that of the candidates.")
    sd = forms.FloatField(label="Population SD", required=False)
    design = forms.ChoiceField(
        choices=DESIGN_CHOICES, required=False, help_text="This and the rest: classical methods only."
    )
    degree = forms.IntegerField(
        label="Presmoothing degree", required=False, help_text="For percentile methods; often 4 to 6."
    )
    weight = forms.FloatField(
        label="Weight of the new form's group", required=False, help_text="By default, its share."
    )
    replications = forms.IntegerField(label="Bootstrap replications", required=False, help_text="The default is 1,000.")
