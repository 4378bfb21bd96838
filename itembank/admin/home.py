"""The home page: what needs this person today, then each bank's state and what can be started."""

from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from itembank.actors import ANY_ROLE, Actor, Permission
from itembank.admin.banks import figures, new_bank_buttons, startable, with_counts
from itembank.admin.extensions import Content
from itembank.admin.home_panels import HOME_PANELS
from itembank.admin.pages import render_page
from itembank.admin.records import table_of
from itembank.admin.runs import awaiting_approval
from itembank.models import AuditEvent, Bank, Run
from itembank.reports.description import Text
from itembank.review.pages import home as work
from itembank.review.pages.lists import new_item_buttons

RECENT = 10


def home(request: HttpRequest) -> HttpResponse:
    actor = Actor.of(request)
    banks = list(actor.restrict(with_counts(Bank.objects.all())))
    buttons = new_bank_buttons(request) if banks or actor.runs_the_site else new_item_buttons(actor)
    return render_page(request, "Home", _overview(request, banks), buttons=buttons, template="review/page.html")


def _overview(request: HttpRequest, banks: list[Bank]) -> Iterator[Content]:
    """`banks` are those of which the person may see the whole."""
    actor = Actor.of(request)
    if not banks and not actor.restrict_to_any(Bank.objects.all(), ANY_ROLE).exists():
        advice = "Create one to begin." if actor.runs_the_site else "Ask a bank's manager for a role."
        yield Text(f"There is no bank for you to see yet. {advice}")
        return
    without = ["Bank"] if len(banks) == 1 else []
    to_approve = awaiting_approval(actor.restrict(Run.objects.all(), Permission.APPROVE))
    today = [*table_of("Awaiting approval", to_approve, without=[*without, "State"]), *work.needing(actor)]
    yield from today
    if not today:
        yield Text("Nothing needs you today.", "good")
    yield from work.results(actor)
    if not banks:
        return
    yield from _one_bank(request, banks)
    runs = actor.restrict(Run.objects.all())
    yield from table_of("Recent runs", runs.filter(pk__in=runs.order_by("-pk")[:RECENT]), without=without)
    if not actor.restrict(Bank.objects.all(), Permission.EDIT_ITEMS).exists():
        events = actor.restrict(AuditEvent.objects.all(), Permission.VIEW_AUDIT).order_by("-pk")[:RECENT]
        yield from table_of("Latest in the audit trail", AuditEvent.objects.filter(pk__in=events), without=without)


def _one_bank(request: HttpRequest, banks: list[Bank]) -> Iterator[Content]:
    """One bank at a time, so that the page stays quick however many there are."""
    actor = Actor.of(request)
    if asked := request.GET.get("bank"):
        request.session["home_bank"] = asked
    bank = next((each for each in banks if each.code == request.session.get("home_bank")), banks[0])
    yield render_to_string("review/bank_tabs.html", {"banks": banks, "shown": bank})
    yield render_to_string(
        "pages/bank_card.html", {"bank": bank, "figures": figures(bank), "kinds": startable(actor, bank)}
    )
    for panel, permission in HOME_PANELS:
        if actor.can(permission, bank):
            yield from panel(request, bank)
    yield from work.health(actor, bank)
