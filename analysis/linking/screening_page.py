"""The page on which anchors are ticked off, and the link is redrawn."""

from collections.abc import Iterator
from math import isnan
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from analysis.irt.linking.methods import GROUP_DESIGNS
from analysis.linking import report, review
from analysis.linking.approval import relink
from analysis.linking.evidence import Evidence
from analysis.linking.forms import AnchorChoiceForm, AnchorForm
from analysis.linking.pages import find_calibration
from analysis.linking.record import LinkRecord
from itembank.actors import Actor, Permission
from itembank.admin.extensions import Content
from itembank.admin.pages import fragment, page_url, render_page
from itembank.errors import Forbidden, Refusal, name_some
from itembank.links import item_links
from itembank.models import Run
from itembank.reports.description import Text
from itembank.reports.html import render_content


def anchors_page(request: HttpRequest, pk: int) -> HttpResponse:
    run, record, evidence = _find(request, pk)
    actor, form, refusal = Actor.of(request), AnchorChoiceForm(request.POST or None, run=run), None
    if form.is_valid():
        choices = {name: form.cleaned_data[name] for name in ("method", "exclude", "reason")}
        try:
            # The page shows any anchor that is still flagged, so one that is left in has been kept knowingly.
            return redirect(page_url(relink(actor, run, flagged_anchors="keep", **choices)))
        except Forbidden:
            raise
        except Refusal as refused:
            refusal = refused
    tried = AnchorForm(request.POST or form.initial, run=run)
    context = {
        "intro": "Tick an anchor to drop it from the link. A dropped anchor gets new values from this calibration.",
        "form": form,
        "refusal": refusal,
        "columns": [column.title for column in report.ANCHOR_COLUMNS],
        "rows": _rows(run, record, evidence, set(form["exclude"].value() or ())),
        "any_flagged": bool(record.flagged),
        "rule": report.flag_rule(evidence),
        "can_save": actor.can(Permission.ANALYSE, run.bank),
        "preview_url": reverse("admin:anchors_preview", args=[pk]),
        "preview": render_content(_preview(run, record, evidence, tried)),
    }
    return render_page(request, "Anchor screening", parent=run, template="linking/anchors.html", context=context)


def anchors_preview(request: HttpRequest, pk: int) -> HttpResponse:
    run, record, evidence = _find(request, pk)
    return fragment(_preview(run, record, evidence, AnchorForm(request.POST, run=run)))


def _find(request: HttpRequest, pk: int) -> tuple[Run, LinkRecord, Evidence]:
    run = find_calibration(request, pk)
    if not run.result["link"] or run.result["link"]["method"] in GROUP_DESIGNS:
        raise Http404
    record = LinkRecord(**run.result["link"])
    return run, record, Evidence.restore(run, record)


def _rows(run: Run, record: LinkRecord, evidence: Evidence, dropped: set[str]) -> list[dict[str, Any]]:
    """Under the link without the flagged anchors, so that the evidence stays still while boxes are ticked."""
    clean = [code for code in record.anchors if code not in record.flagged] or list(record.anchors)
    rows = report.anchor_rows(evidence, record, evidence.link(record.method, clean))
    links = item_links(run.bank, rows)
    return [
        {
            "item": links[code],
            "flagged": code in record.flagged,
            "dropped": code in dropped,
            "cells": [
                "" if isnan(value) else f"{value:z.{min(column.decimals, 2)}f}"
                for column, value in zip(report.ANCHOR_COLUMNS, values, strict=True)
            ],
        }
        for code, values in rows.items()
    ]


def _preview(run: Run, record: LinkRecord, evidence: Evidence, form: AnchorForm) -> Iterator[Content]:
    if not form.is_valid():
        yield from (Text(f"{form[name].label}: {errors[0]}", "bad") for name, errors in form.errors.items())
        return
    method, cut, dropped = form.cleaned_data["method"], form.cleaned_data["cut"], set(form.cleaned_data["exclude"])
    try:
        link = evidence.link(method, [code for code in evidence.base.codes if code not in dropped])
    except Refusal as refusal:
        yield Text(refusal.message, "bad")
        return
    links = {str(run): record.link, "Ticked": link}
    yield report.effect_table(evidence, links, cut if cut or record.cut is not None else None)
    yield from (Text(doubt, "bad") for doubt in review.doubts(evidence, link))
    flagged = evidence.flagged(link, record.flagged)
    cautions = [f"Flagged, and still in the link: {name_some(flagged)}."] if flagged else []
    if cautions := [*cautions, *review.cautions(evidence, link)]:
        yield Text("\n".join(cautions), "caution")
    yield from report.anchor_charts(evidence, link, cut)
    yield from report.comparison_sections(evidence, link, cut)
