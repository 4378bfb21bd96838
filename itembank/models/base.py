"""What the tables have in common."""

from typing import Any, ClassVar

from django.db import models

CODE_LENGTH = 100


class BankRecord(models.Model):
    """A row that belongs to one bank. `bank_path` is the lookup that leads there, for `Actor.restrict`."""

    bank_path: ClassVar[str] = "bank"
    # The database then refuses to change or delete a row.
    append_only: ClassVar[bool] = False

    class Meta:
        abstract = True


def one_of(field: str, choices: type[models.TextChoices], name: str) -> models.CheckConstraint:
    return models.CheckConstraint(condition=models.Q(**{f"{field}__in": choices.values}), name=name)


def unique(*fields: str, name: str, **condition: Any) -> models.UniqueConstraint:
    return models.UniqueConstraint(fields=fields, name=name, condition=models.Q(**condition) if condition else None)
