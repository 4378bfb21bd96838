"""The forms through which pages start and approve runs."""

from typing import Any

from django import forms

from itembank.actions.filters import stored_selection
from itembank.actors import Actor
from itembank.models import Bank, Run, SittingFilter


class StartForm(forms.Form):
    """Name the fields after the run's settings. The page's query string gives their initial values."""

    def __init__(self, *args: Any, actor: Actor, bank: Bank, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.actor, self.bank = actor, bank
        for field in self.fields.values():
            if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
                rows = field.queryset
                field.queryset = rows.filter(**{rows.model.bank_path: bank.pk})

    def run_settings(self) -> dict[str, Any]:
        """The fields that were filled in, with each row named as its field names it (`to_field_name`, or its id)."""
        settings = {}
        for name, value in self.cleaned_data.items():
            field = self.fields[name]
            if isinstance(field, SelectionField):
                settings[name] = stored_selection(self.actor, self.bank, value and value.code)
            elif isinstance(field, forms.ModelChoiceField):
                settings[name] = field.prepare_value(value)
            else:
                settings[name] = value
        return {name: value for name, value in settings.items() if value not in (None, "", [])}


class SelectionField(forms.ModelChoiceField):
    """Chooses a stored filter, whose conditions become the setting."""

    def __init__(self) -> None:
        super().__init__(
            SittingFilter.objects.all(),
            to_field_name="code",
            required=False,
            label="Filter",
            empty_label="All sittings",
        )


class ApprovalForm(forms.Form):
    """Its cleaned data are the choices that `Runner.approve` receives."""

    def __init__(self, *args: Any, run: Run, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.run = run
