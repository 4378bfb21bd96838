from typing import Any

from django import forms

from analysis.forms.start_forms import ListField
from cat.comparability.forms import PoolsField
from itembank.models import Exam, Pool
from itembank.runs.forms import StartForm

_POOLS = Pool.objects.exclude(frozen_at=None).select_related("exam").order_by("exam__code", "pk")


class PoolField(forms.ModelChoiceField):
    label_from_instance = PoolsField.label_from_instance


class PoolAssemblyForm(StartForm):
    exam = forms.ModelChoiceField(Exam.objects.all(), to_field_name="code", empty_label=None)
    count = forms.IntegerField(label="Number of pools", required=False, min_value=1)
    size = forms.IntegerField(label="Items in each", required=False, min_value=1)
    match = PoolField(_POOLS, label="Or build one pool like", required=False, empty_label="")
    repair = PoolField(_POOLS, label="Or replace the lost items of", required=False, empty_label="")
    overlap = forms.IntegerField(label="Items that the pools all share", required=False, initial=0, min_value=0)
    avoid = PoolsField(_POOLS, label="Use no item of", required=False, widget=forms.CheckboxSelectMultiple)
    leave_out = ListField(
        forms.CharField(), help_text="Item codes. Resting, retired and blocked items are always left out."
    )
    max_exposure = forms.FloatField(
        label="Highest exposure",
        required=False,
        help_text="Leaves out items that more than this share of the exam's latest administration saw.",
    )
    name = forms.CharField(initial="pool", help_text="Pools are coded NAME-1, NAME-2 and so on.")
    reason = forms.CharField(required=False, help_text="Give one to use items that have too few responses.")

    def clean(self) -> None:
        chosen = self.cleaned_data
        pools = [chosen.get("match"), chosen.get("repair"), *chosen.get("avoid", ())]
        if "exam" in chosen and any(pool and pool.exam != chosen["exam"] for pool in pools):
            raise forms.ValidationError(f"Choose only pools of {chosen['exam']}.")

    def run_settings(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        single = {name: chosen[name].code for name in ("match", "repair") if chosen[name]}
        return super().run_settings() | single | {"avoid": [pool.code for pool in chosen["avoid"]]}
