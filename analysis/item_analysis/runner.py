from typing import Any

import numpy as np

from analysis import irt
from analysis.item_analysis.inputs import Inputs, find_administration, known_parameters, load_inputs
from analysis.item_analysis.overview import overview
from analysis.item_analysis.records import item_curves, item_records
from analysis.item_analysis.report import analysis_report
from analysis.item_analysis.settings import AnalysisSettings
from analysis.loading.parameters import Parameters
from itembank.errors import Refusal
from itembank.models import ItemStatistics, Run, RunStatus
from itembank.plain import content_hash, plain
from itembank.reports.description import Report
from itembank.runs.kinds import Job, Outcome, Runner, Scope

# With fewer responses to a typical item, its slope is mostly noise.
MIN_RESPONSES_FOR_SLOPES = 200


class AnalysisRunner(Runner[AnalysisSettings]):
    settings_class = AnalysisSettings

    def scope(self, job: Job[AnalysisSettings]) -> Scope:
        settings, administration = job.settings, find_administration(job.actor, job.bank, job.settings)
        subject = f"{administration}, by {settings.group}" if settings.group else administration.code
        return Scope(subject, administrations=[administration], parent=_calibration(job))

    def compute(self, job: Job[AnalysisSettings]) -> Outcome:
        settings, thresholds = job.settings, job.bank.thresholds
        administration = find_administration(job.actor, job.bank, settings)
        job.progress(0.0, "Reading responses")
        inputs = load_inputs(administration, settings, with_times=True)
        responses = inputs.responses
        known = (
            Parameters(irt.Items([]), []) if settings.model else known_parameters(responses.columns, _calibration(job))
        )
        analysis = irt.analyse_items(
            responses.scores,
            codes=responses.codes,
            scored=inputs.scored,
            maxima=[column.max_score for column in responses.columns],
            choices=inputs.choices,
            option_names=inputs.option_names,
            items=known.items,
            model=settings.model or _default_model(inputs, known.items),
            adaptive=responses.is_adaptive or None,
            groups=inputs.groups,
            reference=settings.reference,
            focal=settings.focal,
            purify=settings.purify,
            thresholds=thresholds,
            progress=lambda share, step: job.progress(0.3 + 0.6 * share, step),
        )
        job.progress(0.9, "Storing the statistics")
        records = plain(item_records(analysis, inputs))
        curves = plain(item_curves(analysis, records))
        flagged = {record["item"] for record in records if record["flags"]}
        result = {
            **overview(analysis, inputs),
            "flagged": list(dict.fromkeys(each.item for each in analysis.findings if each.item in flagged)),
            "items": records,
            "parameter_versions": known.version_ids,
            "last_scoring_rule": max((c.marking.rule.pk for c in responses.columns if c.marking.rule), default=0),
            "thresholds": thresholds,
        }

        def store(run: Run) -> None:
            ItemStatistics.objects.bulk_create(
                ItemStatistics(
                    run=run,
                    administration=administration,
                    revision=column.revision,
                    details={**record, "measure": result["measure"], "curves": drawn},
                    **{name: record[name] for name in ("responses", "p", "corrected_point_biserial", "flags")},
                )
                for column, record, drawn in zip(responses.columns, records, curves, strict=True)
            )

        warnings = [*responses.warnings, *analysis.warnings]
        return Outcome(result, content_hash(inputs.input_hash, known.input_hash), warnings, store)

    def report(self, run: Run) -> Report:
        return analysis_report(run)

    def summary(self, run: Run) -> dict[str, Any]:
        return {
            name: run.result[name] for name in ("candidates", "alpha", "sem", "booklets", "flagged", "fit", "items")
        }


def _calibration(job: Job[AnalysisSettings]) -> Run | None:
    if job.settings.calibration is None:
        return None
    run = job.actor.find(job.bank.runs.filter(status=RunStatus.DONE).defer("result"), pk=job.settings.calibration)
    if not run.parameter_versions.exists():
        raise Refusal(f"{run} holds no parameters to judge fit against.")
    return run


def _default_model(inputs: Inputs, known: irt.Items) -> str:
    """New items follow the known ones onto a Rasch scale, and otherwise get slopes if the sample can bear them."""
    if len(known):
        return "pcm" if all(item.model in ("rasch", "pcm") for item in known) else "gpcm"
    return "gpcm" if np.median(inputs.presented_counts) >= MIN_RESPONSES_FOR_SLOPES else "pcm"
