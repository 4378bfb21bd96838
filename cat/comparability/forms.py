from typing import Any

from django import forms

from cat.engine.limits import FIRST_REPLICATIONS, LAST_REPLICATIONS, MAX_REPLICATIONS
from itembank.models import Exam, Pool
from itembank.runs.forms import StartForm


class PoolsField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        return f"{obj.exam}: {obj}"


class StudyForm(StartForm):
    exam = forms.ModelChoiceField(Exam.objects.all(), to_field_name="code", empty_label=None)
    pools = PoolsField(
        Pool.objects.exclude(frozen_at=None).select_related("exam").order_by("exam__code", "pk"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick none to compare all of the exam's pools.",
    )
    replications = forms.IntegerField(
        required=False,
        min_value=2,
        max_value=MAX_REPLICATIONS,
        help_text=f"Tests at each ability. Leave it empty to start from {FIRST_REPLICATIONS:,}, "
        f"and go up to {LAST_REPLICATIONS:,} wherever the verdict is in doubt.",
    )
    seed = forms.IntegerField(required=False, initial=0, min_value=0)

    def clean_pools(self) -> list[Pool]:
        pools, exam = list(self.cleaned_data["pools"]), self.cleaned_data.get("exam")
        if exam and any(pool.exam != exam for pool in pools):
            raise forms.ValidationError(f"Tick only pools of {exam}.")
        return pools

    def run_settings(self) -> dict[str, Any]:
        return {**super().run_settings(), "pools": [pool.code for pool in self.cleaned_data["pools"]]}
