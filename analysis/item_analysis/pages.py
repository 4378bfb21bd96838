"""The pages on which a person corrects a key or decides on an item's flags."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse

from analysis.item_analysis.actions import decide, runs_to_repeat
from analysis.item_analysis.forms import CorrectionForm, DecisionForm
from analysis.item_analysis.item_view import flag_notices, option_table
from analysis.item_analysis.wording import key_in_force
from itembank.actions.scoring_rules import correct_key
from itembank.actors import Actor, Permission
from itembank.admin.pages import bound, find_or_404, form_page, page_url
from itembank.models import Decision, Item, ItemStatistics, Remedy, Revision
from itembank.runs.lifecycle import queue_run


def correct_key_page(request: HttpRequest, pk: int) -> HttpResponse:
    revision = find_or_404(request, Revision.objects.select_related("item__bank"), Permission.APPROVE, pk=pk)
    actor, item, statistics = Actor.of(request), revision.item, revision.statistics.order_by("run").last()

    @transaction.atomic
    def correct(form: CorrectionForm) -> Item:
        given = form.cleaned_data
        correct_key(actor, revision, Remedy(given["remedy"]), keys=given["keys"], reason=given["reason"])
        repeated = runs_to_repeat(revision) if given["rerun"] else []
        queued = [str(queue_run(actor, item.bank, run.kind, run.settings)) for run in repeated]
        messages.success(request, "The key is corrected." + f" Queued: {', '.join(queued)}." * bool(queued))
        return item

    return form_page(
        request,
        f"Correct the key of {item}",
        bound(request, CorrectionForm),
        correct,
        submit="Correct the key",
        intro=f"In force: {key_in_force(revision) or 'scores given elsewhere'}. Raw answers never change; every later "
        "analysis and score reads them under the correction.",
        content=[option_table(statistics.details)] if statistics else [],
        parent=item,
    )


def decision_page(request: HttpRequest, pk: int) -> HttpResponse:
    rows = ItemStatistics.objects.select_related("revision__item", "administration__bank")
    statistics = find_or_404(request, rows, Permission.APPROVE, pk=pk)
    item = statistics.revision.item

    def act(form: DecisionForm) -> str:
        decision = Decision(form.cleaned_data["decision"])
        decide(Actor.of(request), statistics, decision, form.cleaned_data["reason"])
        messages.success(request, f"{item}: {decision.label.lower()}.")
        return page_url(statistics.administration)

    form, flags = bound(request, DecisionForm), flag_notices(statistics.details)
    return form_page(request, f"Decide on {item}", form, act, submit="Record the decision", content=flags, parent=item)
