from django.db import models

from itembank.models.banks import Bank
from itembank.models.base import CODE_LENGTH, BankRecord, unique

CONTENT_TREE = "content"
NAME_LENGTH = 200


class ContentCode(BankRecord):
    """A node in one of a bank's trees of codes, such as content or cognitive level."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="content_codes")
    tree = models.CharField(max_length=CODE_LENGTH, default=CONTENT_TREE)
    code = models.CharField(max_length=CODE_LENGTH)
    name = models.CharField(max_length=NAME_LENGTH, blank=True)
    parent = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="children")

    class Meta:
        ordering = ["tree", "code"]
        constraints = [unique("bank", "tree", "code", name="content_code_once_in_tree")]

    def __str__(self) -> str:
        return self.code


def content_paths(bank: Bank) -> dict[int | None, list[str]]:
    """For each content code's id, the codes from its tree's root down to it. `None` has an empty path."""
    nodes = {pk: (code, parent) for pk, code, parent in bank.content_codes.values_list("pk", "code", "parent")}

    def path(pk: int | None) -> list[str]:
        return [] if pk is None else [*path(nodes[pk][1]), nodes[pk][0]]

    return {pk: path(pk) for pk in [None, *nodes]}
