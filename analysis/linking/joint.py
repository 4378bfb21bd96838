"""The run that links many stored calibrations at once, such as the levels of a vertical scale."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from analysis import irt
from analysis.calibration.fit import Fit
from analysis.calibration.runner import check_keys_unchanged
from analysis.calibration.settings import CalibrationSettings
from analysis.calibration.source import FitSource
from analysis.irt.linking.screening import FEWEST_TO_JUDGE
from analysis.linking.approval import changed_decision, check_anchors_current, relink_settings, require_reason
from analysis.linking.joint_report import joint_report
from analysis.linking.record import PathRecord, link_fields, link_summary
from analysis.linking.scale import cut_score, unit_clash
from analysis.loading.parameters import Parameters, load_versions, new_version
from itembank.actions.parameters import make_current
from itembank.actors import Actor
from itembank.errors import Refusal, name_some
from itembank.models import ParameterVersion, Revision, Run
from itembank.plain import content_hash
from itembank.reports.description import Report
from itembank.runs.kinds import Job, Outcome, Runner, RunSettings, Scope
from itembank.runs.lifecycle import approve_run, run_now

_BANK = "the bank"


class JointLinkSettings(RunSettings):
    # In a bank with no scale, the first of them defines it.
    runs: list[int] = Field(min_length=2, max_length=100)
    exclude: list[str] = []
    flagged_anchors: Literal["keep", "drop"] | None = None


class JointLinkRunner(Runner[JointLinkSettings]):
    settings_class = JointLinkSettings

    def scope(self, job: Job[JointLinkSettings]) -> Scope:
        sources = _sources(job).values()
        administrations = list(dict.fromkeys(each for source in sources for each in source.administrations))
        return Scope(", ".join(map(str, administrations)), administrations=administrations)

    def compute(self, job: Job[JointLinkSettings]) -> Outcome:
        sources, settings = _sources(job), job.settings
        fits = {run: source.fit() for run, source in sources.items()}
        revision_ids = _revision_ids(fits)
        if strangers := sorted(set(settings.exclude) - revision_ids.keys()):
            raise Refusal(f"These items are in none of the calibrations: {name_some(strangers)}.")
        versions = {pk for source in sources.values() for pk in source.common.version_ids}
        bank = load_versions(ParameterVersion.objects.filter(pk__in=versions).order_by("revision__item"))
        forms = {_BANK: bank.items} if job.bank.scale_run_id else {}
        forms |= {f"run {run.pk}": fit.usable for run, fit in fits.items()}
        base = next(iter(forms))
        flagged = _flagged(job, forms, irt.link_forms(forms, base, exclude=settings.exclude).links)
        dropped = flagged if settings.flagged_anchors == "drop" else []
        links = irt.link_forms(forms, base, exclude=[*settings.exclude, *dropped]).links

        held = set(links[_BANK].anchors if _BANK in links else ())
        estimates = irt.average_items([links[name].apply(items) for name, items in forms.items() if name != _BANK])
        proposed = [item for item in estimates if item.code not in held]
        counts = {name: len(link.anchors) for name, link in links.items()}
        fewest = job.bank.thresholds.min_anchors
        doubts = [f"Too few anchors to screen hold {name}: {n}." for name, n in counts.items() if n < FEWEST_TO_JUDGE]
        few = [f"Fewer than {fewest} anchors hold {name}: {n}." for name, n in counts.items() if n < fewest]
        result = {
            "forms": [_form(run, fit, links[f"run {run.pk}"]) for run, fit in fits.items()],
            "link": _to_bank(job, bank, links, flagged) if held else None,
            "flagged": flagged,
            "doubts": doubts,
            "base_versions": [bank.version_ids[bank.items.positions[code]] for code in sorted(held)],
            "proposed": len(proposed),
            "last_scoring_rule": min(run.result["last_scoring_rule"] for run in sources),
        }

        def store(run: Run) -> None:
            ParameterVersion.objects.bulk_create(new_version(run, revision_ids[item.code], item) for item in proposed)

        input_hash = content_hash([fit.input_hash for fit in fits.values()], bank.input_hash)
        return Outcome(result, input_hash, doubts or few, store)

    def approve(self, actor: Actor, run: Run, choices: Mapping[str, Any]) -> Run:
        result = run.result
        if result["link"] is None and run.bank.scale_run_id is not None:
            raise Refusal(f"{run.bank} has gained a scale since {run}. Link the calibrations again.")
        if decision := changed_decision(run, result["flagged"], run.settings["flagged_anchors"], choices):
            again = run_now(actor, run.bank, run.kind, {**run.settings, "flagged_anchors": decision})
            return approve_run(actor, again, **choices)
        check_keys_unchanged(run)
        check_anchors_current(run, result["base_versions"])
        require_reason(result["doubts"], choices.get("reason") or "")
        make_current(actor, run)
        return run

    def report(self, run: Run) -> Report:
        return joint_report(run)

    def summary(self, run: Run) -> dict[str, Any]:
        links = [{"run": form["run"], **link_summary(form["link"])} for form in run.result["forms"]]
        return {"links": links, "items": run.result["proposed"], "flagged_anchors": run.result["flagged"]}


def _sources(job: Job[JointLinkSettings]) -> dict[Run, FitSource]:
    sources: dict[Run, FitSource] = {}
    for pk in job.settings.runs:
        run = job.actor.find(job.bank.runs.all(), pk=pk)
        settings = CalibrationSettings(**relink_settings(run, {}))
        fit = run.result["fit"]
        if any(fit["input_hash"] == other.result["fit"]["input_hash"] for other in sources):
            raise Refusal(f"{run} calibrates the same responses as an earlier run in the list.")
        if run.approved_at:
            raise Refusal(f"{run} is approved, so the bank's values already stand for it. Leave it out.")
        if fit["fixed"] or not fit["facts"]["converged"]:
            raise Refusal(f"{run} {'has fixed anchors' if fit['fixed'] else 'did not converge'}. Leave it out.")
        if clash := unit_clash(job.bank, Fit.restore(fit).items):
            raise Refusal(f"{run}: {clash}")
        sources[run] = FitSource(Job(job.actor, job.bank, settings, job.progress))
    return sources


def _revision_ids(fits: dict[Run, Fit]) -> dict[str, int]:
    """The newest revision of each item."""
    given = {pk for fit in fits.values() for pk in fit.revision_ids.values()}
    rows = list(Revision.objects.filter(pk__in=given).order_by("number").values_list("item__code", "generation", "pk"))
    generations = Counter(code for code, _ in {row[:2] for row in rows})
    if changed := sorted(code for code, count in generations.items() if count > 1):
        raise Refusal(f"These items changed in substance between the calibrations: {name_some(changed)}.")
    return {code: pk for code, _, pk in rows}


def _flagged(job: Job[JointLinkSettings], forms: dict[str, irt.Items], links: dict[str, irt.Link]) -> list[str]:
    """Each form is screened against the average of those before it, so that each pair of estimates meets once."""
    earlier: list[irt.Items] = []
    flagged: list[str] = []
    for name, items in forms.items():
        anchors = links[name].apply(items.select(links[name].anchors))
        base = irt.average_items(earlier)
        if any(code in base for code in anchors.codes):
            flagged += irt.screen_anchors(anchors, base, thresholds=job.bank.thresholds).flagged
        earlier.append(anchors)
    return list(dict.fromkeys(flagged))


def _form(run: Run, fit: Fit, link: irt.Link) -> dict[str, Any]:
    population = fit.population.rescaled(link.slope, link.intercept)
    return {"run": run.pk, "subject": run.subject, "link": link, "mean": population.mean, "sd": population.sd}


def _to_bank(job: Job[Any], bank: Parameters, links: dict[str, irt.Link], flagged: list[str]) -> dict[str, Any]:
    """For the scale's history: the least certain of the links, through the anchors that the bank gave."""
    anchors, cut = links[_BANK].anchors, cut_score(job.bank) or 0.0
    weakest = max(links.values(), key=lambda link: link.error_at(cut) or 0.0)
    versions = [bank.version_ids[bank.items.positions[code]] for code in anchors]
    origins = Counter(ParameterVersion.objects.filter(pk__in=versions).values_list("run", flat=True))
    paths = [PathRecord(origin=run, anchors=count, link=None) for run, count in sorted(origins.items())]
    return {**link_fields(replace(weakest, anchors=anchors)), "paths": paths, "flagged": flagged}
