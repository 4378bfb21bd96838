"""The step of a calibration run that carries its estimates onto the bank's scale."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from analysis import irt
from analysis.calibration.fit import Fit
from analysis.calibration.source import FitSource
from analysis.irt.linking.methods import FIXED_ANCHOR, default_method
from itembank.actors import Actor
from itembank.errors import Refusal, name_some
from itembank.models import Run
from itembank.reports.description import Facts, Section
from itembank.runs.lifecycle import approve_run, run_now


@dataclass(frozen=True)
class LinkedFit:
    """`link` is stored as the run's `result["link"]`, and is None when the fit is not tied to a scale.

    It has at least `method`, `slope`, `intercept`, `anchors` and `flagged`. The items in `keep_bank_values` get no
    new version.
    """

    fit: Fit
    link: dict[str, Any] | None = None
    keep_bank_values: frozenset[str] = frozenset()
    warnings: list[str] = field(default_factory=list)

    @property
    def items(self) -> irt.Items:
        """Every estimate, on the bank's scale."""
        return self.fit.items.rescaled(self.link["slope"], self.link["intercept"]) if self.link else self.fit.items


def fit_onto_scale(source: FitSource) -> LinkedFit:
    bank, choices = source.bank, source.settings.link
    if bank.scale_run_id is None:
        if choices.method:
            raise Refusal(f"{bank} has no approved parameters, so there is no scale to link to.")
        return LinkedFit(source.fit())
    base = source.common.items
    if not base:
        message = "No item in the data has approved parameters, so nothing ties it to the bank's scale."
        if choices.method:
            raise Refusal(message)
        return LinkedFit(source.fit(), warnings=[message])

    method = choices.method or (FIXED_ANCHOR if source.is_adaptive else default_method(rasch=bank.has_rasch_scale))
    if method == FIXED_ANCHOR:
        anchors = base.select(code for code in base.codes if code not in choices.exclude)
        fit, link, flagged = source.fit(anchors), irt.Link(method, 1.0, 0.0, anchors=anchors.codes), ()
    else:
        fit = source.fit()
        screening = irt.screen_anchors(fit.usable, base, method, thresholds=bank.thresholds, exclude=choices.exclude)
        link = screening.dropping if choices.flagged_anchors == "drop" else screening.keeping
        flagged = screening.flagged
    record = {"method": method, "slope": link.slope, "intercept": link.intercept, "anchors": link.anchors}
    return LinkedFit(fit, {**record, "flagged": flagged}, frozenset(link.anchors), list(link.notes))


def settle_link(actor: Actor, run: Run, choices: Mapping[str, Any]) -> Run:
    """Refuse a link that may not be approved. Returns the run itself, or a relinked one that is already approved."""
    link, earlier = run.result["link"], run.settings["link"]["flagged_anchors"]
    if link is None:
        if run.bank.scale_run_id is not None:
            raise Refusal(f"{run} is not linked to the bank's scale, so it cannot be approved.")
        return run
    decision = choices.get("flagged_anchors") or earlier
    if link["flagged"] and not decision:
        raise Refusal(
            f"{run} waits for a decision on its flagged anchors: {name_some(link['flagged'])}. "
            "Approve it with --flagged-anchors keep or drop."
        )
    if link["flagged"] and (decision == "drop") != (earlier == "drop"):
        relink = {"link": {**run.settings["link"], "flagged_anchors": decision}, "source_run": run.pk}
        return approve_run(actor, run_now(actor, run.bank, run.kind, {**run.settings, **relink}), **choices)
    return run


def link_sections(run: Run) -> list[Section]:
    link = run.result["link"]
    if link is None:
        return []
    facts = [("Method", link["method"]), ("Slope", link["slope"]), ("Intercept", link["intercept"])]
    return [Section("Link", [Facts([*facts, ("Anchors", len(link["anchors"]))])])]
