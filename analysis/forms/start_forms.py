"""The pages that start an assembly or a search for shortfalls."""

import re
from typing import Any

from django import forms

from analysis.assembly.goal import OBJECTIVES
from itembank.models import Blueprint
from itembank.runs.forms import StartForm


class ListField(forms.CharField):
    """Values parted by commas or spaces, each read by the field `each`."""

    def __init__(self, each: forms.Field, **arguments: Any) -> None:
        super().__init__(required=False, **arguments)
        self.each = each

    def to_python(self, value: Any) -> Any:
        return [self.each.clean(part) for part in re.findall(r"[^\s,;]+", value or "")]


class _GoalForm(StartForm):
    blueprint = forms.ModelChoiceField(Blueprint.objects.all(), to_field_name="code", empty_label=None)
    count = forms.IntegerField(label="Number of parallel forms", initial=1, min_value=1, max_value=50)
    theta = ListField(
        forms.FloatField(), label="At theta", help_text="Such as -1, 0, 1. Leave it empty for the passing standard."
    )
    targets = ListField(
        forms.FloatField(), label="Target information", help_text="One value for all points, or one for each."
    )
    errors_ = ListField(forms.FloatField(), label="Or target standard errors")

    def run_settings(self) -> dict[str, Any]:
        # A form's own `errors` are its validation messages.
        return {name.rstrip("_"): value for name, value in super().run_settings().items()}


class AssemblyForm(_GoalForm):
    objective = forms.ChoiceField(choices=list(OBJECTIVES.items()))
    targets = ListField(
        forms.FloatField(),
        label="Targets",
        help_text="For an objective with a target: information, or expected raw scores. One value, or one a point.",
    )
    method = forms.ChoiceField(choices=[("solver", "Mixed-integer solver"), ("birnbaum", "Birnbaum's filling")])
    name = forms.CharField(
        required=False, help_text="Forms are coded NAME-1, NAME-2 and so on. By default, the blueprint's."
    )
    time_limit = forms.FloatField(label="Time limit in seconds", initial=60)
    allow_unstable = forms.BooleanField(
        label="Score items whose parameters come from too few responses", required=False
    )

    field_order = ["blueprint", "count", "objective"]


class ShortfallForm(_GoalForm):
    survival = forms.FloatField(label="Share of new items that survives pretesting", initial=0.7, max_value=1)
    bands = ListField(
        forms.FloatField(), label="Edges of the difficulty bands", initial="-2.5, -1.5, -0.5, 0.5, 1.5, 2.5"
    )
