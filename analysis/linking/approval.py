"""Linking a stored calibration again, and what a link must pass to be approved."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from analysis.calibration.settings import KIND
from itembank.actors import Actor
from itembank.errors import Refusal, name_some
from itembank.models import ParameterStatus, ParameterVersion, Run, RunStatus
from itembank.runs.lifecycle import approve_run, run_now


def relink(actor: Actor, run: Run, *, approve: bool = False, **choices: Any) -> Run:
    """Link a calibration's stored estimates to the bank's current values, as a new run. See `LinkChoices`."""
    return run_now(actor, run.bank, KIND, relink_settings(run, choices), approve=approve)


def relink_settings(run: Run, choices: Mapping[str, Any]) -> dict[str, Any]:
    """A choice that is not given stays as it was, except the reason."""
    if run.kind != KIND or run.status != RunStatus.DONE:
        raise Refusal(f"{run} is not a finished calibration, so it cannot be linked.")
    earlier = {**run.settings["link"], "reason": ""}
    if choices.keys() & {"method", "design"}:
        earlier |= {"method": None, "design": None, "through": None}
    return {**run.settings, "link": {**earlier, **choices}, "source_run": run.pk}


def settle_link(actor: Actor, run: Run, choices: Mapping[str, Any]) -> Run:
    """Refuse a link that may not be approved. Returns the run itself, or a relinked one that is already approved."""
    link, earlier = run.result["link"], run.settings["link"]
    if link is None:
        if run.bank.scale_run_id is not None:
            raise Refusal(
                f"{run} is not linked to the bank's scale, so it cannot be approved. Try `itembank link {run.pk}`."
            )
        return run
    reason = (choices.get("reason") or earlier["reason"]).strip()
    if decision := changed_decision(run, link["flagged"], earlier["flagged_anchors"], choices):
        wanted = {**earlier, "flagged_anchors": decision, "reason": ""}
        for done in run.children.filter(kind=KIND).exclude(approved_at=None):
            if {**done.settings["link"], "reason": ""} == wanted:
                return done
        return approve_run(actor, relink(actor, run, flagged_anchors=decision, reason=reason), **choices)
    check_anchors_current(run, [link["base_versions"][code] for code in link["anchors"]])
    require_reason(link["doubts"], reason)
    left_out = sorted(link["base_versions"].keys() - set(link["anchors"]))
    kept_flagged = [code for code in link["flagged"] if code in link["anchors"]]
    if left_out or kept_flagged or link["doubts"]:
        choice = {"method": link["method"], "dropped": left_out, "flagged_and_kept": kept_flagged}
        actor.record(run.bank, "choose anchors", run, after=choice, reason=reason)
    return run


def changed_decision(run: Run, flagged: Sequence[str], earlier: str | None, choices: Mapping[str, Any]) -> str | None:
    """The decision on the flagged anchors, if it calls for another link than the run's. Refuses if there is none."""
    decision = choices.get("flagged_anchors") or earlier
    if flagged and decision not in ("keep", "drop"):
        raise Refusal(
            f"{run} waits for a decision on its flagged anchors: {name_some(flagged)}. "
            "Approve it with --flagged-anchors keep or drop."
        )
    return decision if flagged and (decision == "drop") != (earlier == "drop") else None


def check_anchors_current(run: Run, version_ids: Collection[int]) -> None:
    replaced = ParameterVersion.objects.filter(pk__in=version_ids).exclude(status=ParameterStatus.CURRENT)
    if codes := sorted(replaced.values_list("revision__item__code", flat=True)):
        raise Refusal(
            f"The bank's values of the anchors {name_some(codes)} have changed since {run} was linked. "
            "Link it again with `itembank link`."
        )


def require_reason(doubts: Sequence[str], reason: str) -> None:
    if doubts and not reason.strip():
        raise Refusal(" ".join([*doubts, "To approve the link all the same, give a reason (--reason)."]))
