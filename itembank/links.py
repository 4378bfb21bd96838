"""Links from reports to the site's pages."""

from collections.abc import Iterable

from django.urls import reverse

from itembank.models import Bank
from itembank.reports.description import Link


def item_links(bank: Bank, codes: Iterable[str]) -> dict[str, Link]:
    # Resolving a URL for each of thousands of items would take longer than the rest of a report.
    before, after = reverse("admin:itembank_item_change", args=["ID"]).split("ID")
    found = bank.items.filter(code__in=list(codes)).values_list("code", "pk")
    return {code: Link(code, f"{before}{pk}{after}") for code, pk in found}
