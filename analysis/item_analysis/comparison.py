"""The run that compares response models on one administration."""

from dataclasses import replace
from typing import Any

import numpy as np

from analysis import irt
from analysis.irt.diagnostics.adaptive import looks_adaptive
from analysis.irt.diagnostics.classical import ClassicalStatistics, describe
from analysis.irt.diagnostics.comparison import FittedModel
from analysis.irt.diagnostics.criterion import Criterion
from analysis.irt.diagnostics.dif import FOCAL, REFERENCE, Contrast
from analysis.item_analysis.comparison_report import comparison_report
from analysis.item_analysis.inputs import Inputs, find_administration, load_inputs
from analysis.item_analysis.overview import associations, classifications
from analysis.item_analysis.records import Record, rows
from analysis.item_analysis.settings import ComparisonSettings
from itembank.errors import Refusal
from itembank.models import Run
from itembank.reports.description import Report
from itembank.runs.kinds import Job, Outcome, Runner, Scope

RANDOM_SPLIT = "Random groups"


class ComparisonRunner(Runner[ComparisonSettings]):
    settings_class = ComparisonSettings

    def scope(self, job: Job[ComparisonSettings]) -> Scope:
        administration = find_administration(job.actor, job.bank, job.settings)
        return Scope(administration.code, administrations=[administration])

    def compute(self, job: Job[ComparisonSettings]) -> Outcome:
        job.progress(0.0, "Reading responses")
        inputs = load_inputs(find_administration(job.actor, job.bank, job.settings), job.settings)
        responses, splits = inputs.responses, _splits(inputs, job.settings)
        binary = all(column.max_score == 1 for column in responses.columns)
        comparison = irt.compare_models(
            responses.scores,
            job.settings.models or (["rasch", "2pl", "3pl"] if binary else ["pcm", "gpcm", "grm"]),
            codes=responses.codes,
            progress=lambda share, step: job.progress(0.1 + 0.4 * share, step),
        )
        first = comparison.models[0].calibration
        columns = np.flatnonzero([code in first.items for code in responses.codes])
        classical = _classical(inputs, first.items)
        labels, models, warnings = classifications(responses.columns, classical), [], responses.warnings
        for done, fitted in enumerate(comparison.models):
            job.progress(0.5 + 0.5 * done / len(comparison.models), f"Checking invariance under {fitted.model}")
            warnings += [f"{fitted.model}: {warning}" for warning in fitted.calibration.warnings]
            by_label = associations(labels, columns, fitted.residuals.mean_absolute)
            invariance = _invariance(inputs, splits, fitted.model, warnings)
            models.append({**_facts(fitted), "associations": by_label, "invariance": invariance})
        items = rows(
            item=first.items.codes,
            p=classical.p[columns],
            corrected_biserial=classical.corrected_biserial[columns],
            rmsd=np.transpose([fitted.residuals.rmsd for fitted in comparison.models]),
            mean_absolute_residual=np.transpose([fitted.residuals.mean_absolute for fitted in comparison.models]),
        )
        result = {"candidates": first.candidates, "models": models, "tests": comparison.tests, "items": items}
        return Outcome(result, inputs.input_hash, warnings)

    def report(self, run: Run) -> Report:
        return comparison_report(run)

    def summary(self, run: Run) -> dict[str, Any]:
        return dict(run.result)


def _splits(inputs: Inputs, settings: ComparisonSettings) -> dict[str, np.ndarray]:
    """The groups asked for, and random groups of the same sizes that show what sampling error alone does."""
    count, splits = inputs.responses.scores.candidate_count, {}
    membership = np.arange(count) % 2
    if inputs.groups is not None:
        contrast = Contrast.of(inputs.groups, count, settings.reference, settings.focal)
        membership = splits[f"{contrast.reference} and {contrast.focal}"] = contrast.membership
    return splits | {RANDOM_SPLIT: np.random.default_rng(settings.seed).permutation(membership)}


def _classical(inputs: Inputs, items: irt.Items) -> ClassicalStatistics:
    responses = inputs.responses
    maxima = [column.max_score for column in responses.columns]
    criterion = Criterion.of(responses.scores, scored=inputs.scored, maxima=maxima)
    modelled = responses.scores.keep_items(np.isin(responses.codes, items.codes))
    theta = irt.estimate_abilities(modelled, items).theta
    adaptive = responses.is_adaptive or looks_adaptive(criterion, modelled, items, theta)
    return describe(replace(criterion, theta=theta) if adaptive else criterion)


def _facts(fitted: FittedModel) -> Record:
    names = ("converged", "log_likelihood", "free_parameters", "aic", "bic")
    return {
        "model": fitted.model,
        **{name: getattr(fitted.calibration, name) for name in names},
        "mean_rmsd": np.nanmean(fitted.residuals.rmsd),
        "residual_distribution": fitted.residuals.distribution,
    }


def _invariance(inputs: Inputs, splits: dict[str, np.ndarray], model: str, warnings: list[str]) -> list[Record]:
    found, responses = [], inputs.responses
    for name, membership in splits.items():
        first, second = membership == REFERENCE, membership == FOCAL
        try:
            result = irt.parameter_invariance(responses.scores, first, second, model, codes=responses.codes)
        except Refusal as refusal:
            warnings.append(f"Invariance under {model} was not checked ({name}). {refusal}")
            continue
        measures = {
            each: getattr(result, each) for each in ("difficulty_correlation", "difficulty_rmsd", "slope_correlation")
        }
        difficulties = {
            "items": result.first.codes,
            "first": result.first.difficulty,
            "second": result.second.difficulty,
        }
        found.append({"groups": name, **measures, **difficulties})
    return found
