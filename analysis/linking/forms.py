"""The forms of the linking pages."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.html import escape

from analysis.calibration.settings import KIND as CALIBRATION
from analysis.irt.linking.methods import CALIBRATION_METHODS, FIXED_ANCHOR, GROUP_DESIGNS, SCALE_METHODS
from itembank.errors import name_some
from itembank.models import Administration, Run, RunStatus
from itembank.runs.forms import ApprovalForm, SelectionField, StartForm

_DECISIONS = [("drop", "Drop them and link again; they get new values"), ("keep", "Keep them in the link")]


def _named(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


class LinkApprovalForm(ApprovalForm):
    """For a calibration or a joint link."""

    flagged_anchors = forms.ChoiceField(widget=forms.RadioSelect, choices=_DECISIONS)
    reason = forms.CharField(required=False, max_length=2000, help_text="Recorded with the approval.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        found, chosen = self.run.result, self.run.settings
        if self.run.kind == CALIBRATION:
            found, chosen = found["link"] or {}, chosen["link"]
        if found.get("flagged") and not chosen["flagged_anchors"]:
            self.fields["flagged_anchors"].help_text = "Flagged: " + escape(name_some(found["flagged"]))
        else:
            del self.fields["flagged_anchors"]
        if found.get("doubts") and not chosen.get("reason"):
            self.fields["reason"].required = True
            self.fields["reason"].help_text = escape(" ".join([*found["doubts"], "Say why the link is sound."]))


class AnchorForm(forms.Form):
    """A link to try on the screening page. The template draws `exclude` as a table."""

    method = forms.ChoiceField()
    cut = forms.FloatField(label="Cut score", min_value=-50, max_value=50)
    exclude = forms.MultipleChoiceField(required=False, label="Dropped anchors")

    def __init__(self, *args: Any, run: Run, **kwargs: Any) -> None:
        link = run.result["link"]
        common, anchors = [item["code"] for item in link["base"]], set(link["anchors"])
        initial = {"method": link["method"], "cut": link["cut"] or 0, "exclude": sorted(set(common) - anchors)}
        super().__init__(*args, **kwargs)
        self.initial = initial
        methods = [FIXED_ANCHOR] if link["method"] == FIXED_ANCHOR else SCALE_METHODS
        for name, choices in (("method", methods), ("exclude", common)):
            self.fields[name].choices = _named(choices)  # type: ignore[attr-defined]


class AnchorChoiceForm(AnchorForm):
    reason = forms.CharField(max_length=2000, label="Reason for the choice")


class RelinkForm(forms.Form):
    method = forms.ChoiceField(
        required=False, choices=[("", "The default, or through candidates"), *_named(CALIBRATION_METHODS)]
    )
    common_items = forms.ChoiceField(
        choices=[("keep", "Keep the bank's values"), ("average", "Average the bank's values and the new estimates")]
    )
    design = forms.ChoiceField(
        required=False,
        choices=[("", "Common items"), *_named(GROUP_DESIGNS)],
        help_text="Link through candidates only when there are no anchors.",
    )
    through = forms.ModelChoiceField(
        Administration.objects.none(),
        to_field_name="code",
        required=False,
        help_text="For a link through candidates: an administration whose items are on the bank's scale.",
    )
    reason = forms.CharField(required=False, max_length=2000, help_text="Recorded with the choice.")

    def __init__(self, *args: Any, run: Run, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {**run.settings["link"], "reason": ""}
        self.fields["through"].queryset = run.bank.administrations.exclude(runs=run)  # type: ignore[attr-defined]

    def link_choices(self) -> dict[str, Any]:
        through = self.cleaned_data["through"]
        optional = {name: self.cleaned_data[name] or None for name in ("method", "design")}
        return {**self.cleaned_data, **optional, "through": through and through.code}


class _CalibrationsField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, run: Any) -> str:
        return f"{run}: {run.subject}"


class JointLinkForm(StartForm):
    runs = _CalibrationsField(
        Run.objects.filter(kind=CALIBRATION, status=RunStatus.DONE, approved_at=None).only("subject").order_by("pk"),
        label="Calibrations",
        widget=forms.CheckboxSelectMultiple,
        help_text="Two or more that are not approved. In a bank with no scale, the earliest defines it.",
    )


class DriftForm(StartForm):
    administrations = forms.ModelMultipleChoiceField(
        Administration.objects.all(),
        to_field_name="code",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, all of them. Adaptive sittings are followed month by month.",
    )
    selection = SelectionField()
