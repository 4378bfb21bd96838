from collections.abc import Mapping
from typing import Any

from analysis.calibration.report import calibration_report
from analysis.calibration.settings import CalibrationSettings
from analysis.calibration.source import FitSource
from analysis.linking.approval import settle_link
from analysis.linking.record import link_summary
from analysis.linking.step import LinkedFit, fit_onto_scale
from analysis.loading.parameters import new_version
from itembank.actions.parameters import make_current
from itembank.actors import Actor
from itembank.errors import Refusal, name_some
from itembank.item_types.marking import rules_in_force
from itembank.models import Bank, ParameterStatus, ParameterVersion, Run
from itembank.plain import content_hash
from itembank.reports.description import Report
from itembank.runs.kinds import Job, Outcome, Runner, Scope


class CalibrationRunner(Runner[CalibrationSettings]):
    settings_class = CalibrationSettings

    def scope(self, job: Job[CalibrationSettings]) -> Scope:
        source = FitSource(job)
        subject = f"{job.settings.model} on {', '.join(job.settings.administrations)}"
        return Scope(subject, administrations=source.administrations, parent=source.parent)

    def compute(self, job: Job[CalibrationSettings]) -> Outcome:
        source = FitSource(job)
        last_rule = source.parent.result["last_scoring_rule"] if source.parent else _last_scoring_rule(job.bank)
        linked = fit_onto_scale(source)
        fit = linked.fit
        job.progress(0.95, "Storing the estimates")
        warnings = [] if fit.facts["converged"] else ["The estimates did not converge, and cannot be approved."]
        return Outcome(
            result={
                "fit": fit.stored(),
                "link": linked.link,
                "thresholds": job.bank.thresholds,
                "last_scoring_rule": last_rule,
            },
            input_hash=content_hash(
                fit.input_hash, linked.link and (source.common.input_hash, linked.link["other_input"])
            ),
            warnings=[*warnings, *fit.warnings, *linked.warnings],
            store=lambda run: _propose(run, linked, source.parent),
        )

    def approve(self, actor: Actor, run: Run, choices: Mapping[str, Any]) -> Run:
        if not run.result["fit"]["facts"]["converged"]:
            raise Refusal(f"{run} did not converge, so it cannot be approved.")
        check_keys_unchanged(run)
        settled = settle_link(actor, run, choices)
        if settled == run:
            make_current(actor, run)
        return settled

    def report(self, run: Run) -> Report:
        return calibration_report(run)

    def summary(self, run: Run) -> dict[str, Any]:
        fit, link = run.result["fit"], run.result["link"]
        held_back = run.parameter_versions.filter(status=ParameterStatus.HELD_BACK)
        return {
            **fit["facts"],
            "items": len(fit["items"]),
            "groups": [
                {key: group[key] for key in ("name", "candidates", "mean", "variance")} for group in fit["groups"]
            ],
            "link": link and link_summary(link),
            "flagged_anchors": link["flagged"] if link else [],
            "held_back": sorted({*fit["held_back"], *held_back.values_list("revision__item__code", flat=True)}),
        }


def _propose(run: Run, linked: LinkedFit, parent: Run | None) -> None:
    fit, held_back = linked.fit, dict(linked.fit.held_back)
    if parent:
        # What a person held back stays so when the same estimates are linked again.
        earlier = parent.parameter_versions.filter(status=ParameterStatus.HELD_BACK)
        by_a_person = earlier.exclude(revision__item__code__in=list(parent.result["fit"]["held_back"]))
        held_back |= dict(by_a_person.values_list("revision__item__code", "note"))

    def status(code: str) -> str:
        if code in held_back and code not in fit.fixed:
            return ParameterStatus.HELD_BACK
        return ParameterStatus.OBSERVED if code in linked.keep_bank_values else ParameterStatus.PROPOSED

    ParameterVersion.objects.bulk_create(
        new_version(run, fit.revision_ids[item.code], item, status(item.code), held_back.get(item.code, ""))
        for item in linked.items
    )


def _last_scoring_rule(bank: Bank) -> int:
    return max((rule.pk for rule in rules_in_force(bank).values()), default=0)


def check_keys_unchanged(run: Run) -> None:
    """Estimates that were made under a key which has since been corrected describe the wrong scores."""
    corrected = {
        lineage for lineage, rule in rules_in_force(run.bank).items() if rule.pk > run.result["last_scoring_rule"]
    }
    if not corrected:
        return
    proposed = run.parameter_versions.filter(status=ParameterStatus.PROPOSED).select_related("revision__item")
    if stale := [version.revision.item.code for version in proposed if version.revision.lineage in corrected]:
        raise Refusal(
            f"The key of {name_some(stale)} was corrected after {run}. Calibrate again, or hold back those items."
        )
