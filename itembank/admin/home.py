"""The home page: each bank's state, what needs attention, and what can be started."""

from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from itembank.actors import Actor
from itembank.admin.banks import figures, new_bank_buttons, startable, with_counts
from itembank.admin.extensions import Content
from itembank.admin.pages import render_page
from itembank.admin.records import table_of
from itembank.admin.runs import awaiting_approval
from itembank.models import Bank, Run
from itembank.reports.description import Text


def home(request: HttpRequest) -> HttpResponse:
    return render_page(request, "Home", _overview(request), buttons=new_bank_buttons(request))


def _overview(request: HttpRequest) -> Iterator[Content]:
    actor = Actor.of(request)
    banks = list(actor.restrict(with_counts(Bank.objects.all())))
    if not banks:
        advice = "Create one to begin." if actor.runs_the_site else "Ask a bank's manager for a role that can view it."
        yield Text(f"There is no bank for you to see yet. {advice}")
        return
    runs = actor.restrict(Run.objects.all())
    without = ["Bank"] if len(banks) == 1 else []
    yield from table_of("Awaiting approval", awaiting_approval(runs), without=[*without, "State"])
    for bank in banks:
        context = {"bank": bank, "figures": figures(bank), "kinds": startable(actor, bank)}
        yield render_to_string("pages/bank_card.html", context)
    yield from table_of("Recent runs", runs.filter(pk__in=runs.order_by("-pk")[:10]), without=without)
