from typing import Any

from django import forms
from django.utils.html import escape

from analysis.calibration.forms import MODEL_CHOICES
from analysis.calibration.settings import KIND as CALIBRATION_KIND
from analysis.item_analysis.settings import ORDERED_MODELS
from itembank.models import Administration, Decision, Remedy, RunStatus
from itembank.runs.forms import SelectionField, StartForm

_MODELS = [choice for choice in MODEL_CHOICES if choice[0] in ORDERED_MODELS]
_CALIBRATIONS_OFFERED = 30


class SampleForm(StartForm):
    administration = forms.ModelChoiceField(Administration.objects.all(), to_field_name="code")
    selection = SelectionField()
    group = forms.CharField(
        label="Compare groups by", required=False, help_text="A candidate attribute, such as country."
    )
    reference = forms.CharField(label="Reference group", required=False, help_text="One value of that attribute.")
    focal = forms.CharField(label="Focal group", required=False, help_text="Leave it empty for all the other values.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if attributes := self.bank.candidates.order_by("pk").values_list("attributes", flat=True).last():
            examples = ", ".join(f"{name} ({value})" for name, value in attributes.items())
            self.fields["group"].help_text = escape(f"A candidate attribute. The newest candidate has: {examples}.")


class AnalysisForm(SampleForm):
    purify = forms.BooleanField(
        label="Purify the matching score", required=False, help_text="Take items that show DIF out of the total."
    )
    against = forms.ChoiceField(
        label="Judge fit against",
        required=False,
        help_text="Items that lack parameters are calibrated for this analysis alone.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        runs = self.bank.runs.filter(kind=CALIBRATION_KIND, status=RunStatus.DONE).order_by("-pk")
        recent = runs.values_list("pk", "subject")[:_CALIBRATIONS_OFFERED]
        self.fields["against"].choices = [  # type: ignore[attr-defined]
            ("", "The approved parameters"),
            *((str(pk), f"Run {pk}: {subject}") for pk, subject in recent),
            *((model, f"A fresh fit: {title}") for model, title in _MODELS),
        ]

    def run_settings(self) -> dict[str, Any]:
        settings = super().run_settings()
        if against := settings.pop("against", ""):
            settings["calibration" if against.isdigit() else "model"] = against
        return settings


class ComparisonForm(SampleForm):
    models = forms.MultipleChoiceField(
        choices=_MODELS,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Two or more. By default, the three that suit the items.",
    )


class CorrectionForm(forms.Form):
    remedy = forms.ChoiceField(choices=Remedy.choices, initial=Remedy.REKEY, widget=forms.RadioSelect)
    keys = forms.CharField(
        label="New key",
        required=False,
        help_text="Such as C. Put commas between several keys, and | between the options of one key.",
    )
    reason = forms.CharField(widget=forms.Textarea(attrs={"rows": 2}))
    rerun = forms.BooleanField(
        label="Analyse and score its administrations again",
        required=False,
        help_text="Candidates get new results, and their earlier ones are kept.",
    )

    def clean_keys(self) -> list[str]:
        # The field may still hold a suggested key when the remedy takes none.
        if self.cleaned_data.get("remedy") in (Remedy.CREDIT_ALL, Remedy.DROP):
            return []
        return [key for key in self.cleaned_data["keys"].split(",") if key.strip()]


class DecisionForm(forms.Form):
    decision = forms.ChoiceField(
        widget=forms.RadioSelect,
        choices=[
            (Decision.APPROVE, "Approve: keep the item as it is"),
            (Decision.HOLD_BACK, "Hold back: do not let its proposed parameters become current"),
            (Decision.REVIEW, "Send to review: keep it out of new forms and pools until it is approved again"),
        ],
    )
    reason = forms.CharField(widget=forms.Textarea(attrs={"rows": 2}))
