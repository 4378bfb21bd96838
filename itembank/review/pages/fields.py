"""Form fields that several pages share."""

from typing import Any

from django import forms
from django.contrib.auth.models import User

from itembank.review.batches import LONGEST_TEXT
from itembank.review.pages.tables import name_of


class PersonField(forms.ModelChoiceField[User]):
    def label_from_instance(self, user: User) -> str:
        return name_of(user)


class PeopleField(forms.ModelMultipleChoiceField[User]):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, user: User) -> str:
        return name_of(user)


def text_field(rows: int = 4, **options: Any) -> forms.CharField:
    return forms.CharField(max_length=LONGEST_TEXT, widget=forms.Textarea({"rows": rows}), **options)
