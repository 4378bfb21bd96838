from typing import Any

from django import forms

from analysis.irt.linking.methods import CALIBRATION_METHODS
from itembank.models import Administration
from itembank.runs.forms import SelectionField, StartForm

MODEL_CHOICES = [
    ("rasch", "Rasch"),
    ("2pl", "Two-parameter logistic"),
    ("3pl", "Three-parameter logistic"),
    ("pcm", "Partial credit, with Rasch for binary items"),
    ("gpcm", "Generalised partial credit, with 2PL for binary items"),
    ("grm", "Graded response, with 2PL for binary items"),
    ("nominal", "Nominal, on the options chosen"),
]


class CalibrationForm(StartForm):
    administrations = forms.ModelMultipleChoiceField(
        Administration.objects.all(),
        to_field_name="code",
        widget=forms.CheckboxSelectMultiple,
        help_text="Several are calibrated together, each with its own distribution of ability.",
    )
    model = forms.ChoiceField(choices=MODEL_CHOICES)
    method = forms.ChoiceField(
        label="Link",
        choices=[("", "The default for this bank and data"), *((name, name) for name in CALIBRATION_METHODS)],
        required=False,
        help_text="The default is Stocking-Lord, mean-mean on a Rasch scale, and fixed anchors for adaptive sittings.",
    )
    selection = SelectionField()
    latent = forms.ChoiceField(
        label="Distribution of ability", choices=[("normal", "Normal"), ("histogram", "Empirical histogram")]
    )
    priors = forms.CharField(
        required=False,
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text="One to a line, such as a=lognormal(0,0.5). The 3PL has c=beta(5,17) unless you give another.",
    )
    item_models = forms.CharField(
        label="Items with another model",
        required=False,
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text="One to a line: the item's code, then its model, such as ESSAY1 grm.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.bank.scale_run_id is None:
            del self.fields["method"]
        elif not self.bank.has_rasch_scale:
            self.fields["model"].initial = "2pl"

    def clean_priors(self) -> list[str]:
        return [line for line in self.cleaned_data["priors"].splitlines() if line.strip()]

    def clean_item_models(self) -> dict[str, str]:
        pairs = [line.strip().rsplit(maxsplit=1) for line in self.cleaned_data["item_models"].splitlines()]
        if lone := [pair[0] for pair in pairs if len(pair) == 1]:
            raise forms.ValidationError(f"{lone[0]} needs a model after it.")
        return dict(pair for pair in pairs if pair)

    def run_settings(self) -> dict[str, Any]:
        settings = super().run_settings()
        method = settings.pop("method", None)
        return {**settings, "link": {"method": method}}
