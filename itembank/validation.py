"""Checks of what users type, refused in plain words."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError as DjangoError
from django.db.models import Model
from pydantic import BaseModel, ValidationError

from itembank.errors import Problem, Refusal


def validated[Schema: BaseModel](schema: type[Schema], values: Mapping[str, Any], what: str) -> Schema:
    """`what` completes "... are not valid", such as "The settings"."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        faults = [
            (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")) for fault in error.errors()
        ]
        problems = [Problem(f"{place}: {reason}" if place else reason) for place, reason in faults]
        raise Refusal(f"{what} are not valid.", problems) from None


def check_fields(row: Model, *names: str) -> None:
    """Apply the fields' own validators, since SQLite enforces no lengths."""
    try:
        row.clean_fields(exclude={field.name for field in row._meta.fields} - set(names))
    except DjangoError as error:
        problems = [Problem(f"{name}: {' '.join(reasons)}") for name, reasons in error.message_dict.items()]
        raise Refusal(f"The {row._meta.verbose_name} is not valid.", problems) from None
