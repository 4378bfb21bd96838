from typing import Any

from django import forms

from cat.engine.limits import FIRST_REPLICATIONS, MAX_REPLICATIONS, MAX_SIMULEES, SIMULEES
from cat.engine.scenarios import USUAL_SCENARIOS
from cat.pool_assembly.forms import PoolField
from cat.studies import typed
from cat.studies.settings import QUESTIONS
from itembank.models import Administration, Exam, Form, Pool
from itembank.runs.forms import SelectionField, StartForm


def _lines(**options: Any) -> forms.CharField:
    return forms.CharField(widget=forms.Textarea(attrs={"rows": 6, "spellcheck": "false"}), **options)


class PoolStudyForm(StartForm):
    """The pool comes first, and the seed last."""

    pool = PoolField(Pool.objects.exclude(frozen_at=None).select_related("exam").order_by("-pk"), empty_label=None)
    seed = forms.IntegerField(required=False, initial=0, min_value=0)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.order_fields([name for name in self.fields if name not in ("replications", "seed")] + ["replications"])

    def run_settings(self) -> dict[str, Any]:
        pool = self.cleaned_data["pool"]
        return super().run_settings() | {"exam": pool.exam.code, "pool": pool.code}


class SimulationForm(PoolStudyForm):
    replications = forms.IntegerField(
        required=False,
        min_value=2,
        max_value=MAX_REPLICATIONS,
        help_text=f"Tests at each ability. By default {FIRST_REPLICATIONS:,}, and more where a verdict is in doubt.",
    )


class DesignForm(SimulationForm):
    question = forms.ChoiceField(
        choices=[*QUESTIONS.items(), ("", "My own, as below")], required=False, widget=forms.RadioSelect, initial=""
    )
    vary = _lines(
        required=False,
        label="Settings to vary",
        help_text="A line for each, with the values to try: max_items = [150, 250], stop.z = [1.28, 1.65], "
        'estimator = ["eap", "wle"] or pool_size = [500, 1000]. Every combination is simulated.',
    )
    accuracy = forms.FloatField(
        required=False,
        label="Accuracy to keep",
        help_text="For the smallest pool or shortest test. By default today's, less the exam's tolerance.",
    )
    max_exposure = forms.FloatField(required=False, label="Highest exposure to allow", help_text="For those too.")

    def run_settings(self) -> dict[str, Any]:
        return super().run_settings() | {"vary": typed.read_variations(self.cleaned_data["vary"])}


class StressForm(SimulationForm):
    scenarios = _lines(
        initial="\n".join(
            " ".join([each.kind, *(f"{name}={value}" for name, value in each if name != "kind")])
            for each in USUAL_SCENARIOS
        ),
        help_text="A line for each. errors: parameters are off by so many times their standard errors. drift: a share "
        "of the items are easier. leak: a share of the items, random or most-exposed, are known by some candidates.",
    )

    def run_settings(self) -> dict[str, Any]:
        lines = filter(str.strip, self.cleaned_data["scenarios"].splitlines())
        return super().run_settings() | {"scenarios": [typed.read_scenario(line) for line in lines]}


class FormComparisonForm(SimulationForm):
    form = forms.ModelChoiceField(Form.objects.exclude(frozen_at=None), to_field_name="code", empty_label=None)


class ExposureForm(PoolStudyForm):
    simulees = forms.IntegerField(
        required=False,
        min_value=100,
        max_value=MAX_SIMULEES,
        help_text=f"In each band of ability and each round of the search. By default {SIMULEES:,}.",
    )


class PostHocForm(StartForm):
    exam = forms.ModelChoiceField(Exam.objects.all(), to_field_name="code", empty_label=None, label="Rules of")
    administration = forms.ModelChoiceField(
        Administration.objects.filter(is_adaptive=False, is_trial=False), to_field_name="code", empty_label=None
    )
    selection = SelectionField()
    changes = _lines(required=False, label="Changes to the rules", help_text="In TOML, such as min_items = 30.")
    seed = forms.IntegerField(required=False, initial=0, min_value=0)

    def run_settings(self) -> dict[str, Any]:
        return super().run_settings() | {"changes": typed.read_changes(self.cleaned_data["changes"])}


class TraceForm(forms.Form):
    theta = forms.FloatField(label="True ability", min_value=-10, max_value=10)
    examinee = forms.IntegerField(min_value=0, max_value=2**63 - 1, label="Simulee")
    seed = forms.IntegerField(min_value=0, max_value=2**63 - 1)
