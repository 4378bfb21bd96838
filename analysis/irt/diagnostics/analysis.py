"""A whole item analysis in one call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from analysis.irt.arrays import Flags, Progress
from analysis.irt.compiled import map_threads
from analysis.irt.diagnostics import dif
from analysis.irt.diagnostics.adaptive import looks_adaptive, on_group_theta, on_theta
from analysis.irt.diagnostics.classical import describe
from analysis.irt.diagnostics.criterion import Criterion, one_each
from analysis.irt.diagnostics.curves import compare_curves, summed_curves
from analysis.irt.diagnostics.evidence import Evidence, GroupComparison
from analysis.irt.diagnostics.findings import MIN_RESPONSES, Finding, find_problems
from analysis.irt.diagnostics.logistic_dif import LogisticDif, regress
from analysis.irt.diagnostics.model_fit import Model, assess_fit, working_model
from analysis.irt.diagnostics.options import checked_choices, describe_options
from analysis.irt.items import Items
from analysis.irt.scores import Scores
from itembank.errors import Refusal, name_some
from itembank.thresholds import Thresholds

MAX_FOCAL_GROUPS = 12


@dataclass(frozen=True)
class ItemAnalysis(Evidence):
    """The evidence, and the `findings` drawn from it, most serious first."""

    findings: list[Finding]
    warnings: list[str]


def analyse_items(
    scores: Scores | ArrayLike,
    *,
    codes: Sequence[str] | None = None,
    scored: ArrayLike | None = None,
    maxima: ArrayLike | None = None,
    choices: Scores | ArrayLike | None = None,
    option_names: Sequence[Sequence[str]] | None = None,
    items: Items | None = None,
    model: str = "gpcm",
    adaptive: bool | None = None,
    groups: ArrayLike | None = None,
    reference: Any = None,
    focal: Any = None,
    purify: bool = False,
    thresholds: Thresholds | None = None,
    progress: Progress | None = None,
) -> ItemAnalysis:
    """Classical statistics, key checks, curves, fit and DIF, and the items that need a look.

    Args:
        scores: Candidates x items, with -1 or NaN for an item not presented.
        codes: The items' codes; by default "1", "2" and so on.
        scored: Marks the items that count toward the total. The others are pretest items.
        maxima: Each item's highest possible score; by default the highest given.
        choices: The option behind each score, numbered from 1, with 0 for none.
        option_names: The names of each item's options, for the findings; by default A, B and so on. An item with
            no names has no key to check.
        items: Known parameters, by code. The other items are calibrated beside them, for this analysis only.
        model: The model for those other items.
        adaptive: Whether items were chosen by ability, so that theta must replace the total score. By default,
            this is judged from the responses, with a warning if so.
        groups: A label for each candidate, for DIF.
        reference: The label of the reference group.
        focal: The label of the focal group. By default, everyone else together and each large group apart.
        purify: Whether to take items with DIF out of the total on which candidates are matched.
    """
    report, thresholds = progress or (lambda share, step: None), thresholds or Thresholds()
    criterion = Criterion.of(scores, scored=scored, maxima=maxima)
    scores, warnings = criterion.scores, list[str]()
    names = range(1, scores.item_count + 1) if codes is None else one_each(codes, scores.item_count, "codes", "item")
    codes = [str(name) for name in names]
    chosen = None if choices is None else checked_choices(scores, choices)
    contrasts = _contrasts(scores.candidate_count, groups, reference, focal, thresholds, warnings)
    if purify and adaptive:
        raise Refusal("Purification changes the total score, which an adaptive test does not use.")

    # One BLAS thread keeps sums in one order, and leaves the cores to the parts that run side by side.
    with threadpool_limits(1, user_api="blas"):
        report(0.0, "Estimating abilities")
        try:
            working = working_model(criterion, codes, items or Items([]), model, warnings)
        except Refusal as refusal:
            if adaptive:
                raise
            working = None
            warnings.append(f"Fit and posterior curves are left out. {refusal}")
        if adaptive is None and working and looks_adaptive(criterion, working.scores, working.items, working.theta):
            adaptive, purify = True, False
            warnings.append(
                "These sittings were not marked as adaptive, but are analysed as such: stronger candidates took "
                "harder items, so their totals can be neither compared nor purified."
            )
        if adaptive and working:
            criterion = on_theta(criterion, working)
        report(0.4, "Judging items")
        evidence = _gather(criterion, codes, chosen, working, contrasts, purify, thresholds)
    warnings += _not_judged(evidence, thresholds)
    return ItemAnalysis(**vars(evidence), findings=find_problems(evidence, option_names, thresholds), warnings=warnings)


def _gather(
    criterion: Criterion,
    codes: list[str],
    choices: Scores | None,
    model: Model | None,
    contrasts: list[dif.Contrast],
    purify: bool,
    thresholds: Thresholds,
) -> Evidence:
    scores = criterion.scores

    def compare(contrast: dif.Contrast) -> GroupComparison:
        matched = dif.matched_dif(criterion, contrast, purify, thresholds)
        logistic = regress(criterion, contrast, thresholds)
        if model is None:
            return GroupComparison(matched, logistic, None)
        if criterion.theta is not None and not criterion.scored.all():
            apart = on_group_theta(criterion, model, contrast)
            matched = _merged(criterion.scored, matched, dif.matched_dif(apart, contrast, False, thresholds))
            logistic = _merged(criterion.scored, logistic, regress(apart, contrast, thresholds))
        posterior = compare_curves(model.posteriors, scores, criterion.maxima == 1, contrast, thresholds)
        return GroupComparison(matched, logistic, posterior)

    parts = {
        "fit": lambda: model and assess_fit(model, criterion),
        "classical": lambda: describe(criterion),
        "comparisons": lambda: [compare(contrast) for contrast in contrasts],
        "options": lambda: choices and describe_options(criterion, choices),
        "curves": lambda: model and summed_curves(model.posteriors, scores),
        "option_curves": lambda: model and choices and summed_curves(model.posteriors, choices),
    }
    results: list[Any] = map_threads(lambda part: part(), parts.values())
    return Evidence(codes, criterion, **dict(zip(parts, results, strict=True)))


def _not_judged(evidence: Evidence, thresholds: Thresholds) -> Iterator[str]:
    """So that nobody reads the lack of a flag as a clean result."""
    codes, responses = np.array(evidence.codes), evidence.classical.responses
    if few := codes[(responses > 0) & (responses < MIN_RESPONSES)].tolist():
        yield f"These items have under {MIN_RESPONSES} responses, too few to raise a flag: {name_some(few)}."
    if evidence.is_adaptive and evidence.criterion.scored.all():
        yield "No item is marked as a pretest item, and an adaptive test's scored items get no key or classical flags."
    for comparison in evidence.comparisons[:1]:
        if few := codes[(responses > 0) & (np.array(comparison.matched.classes) == dif.TOO_FEW)].tolist():
            yield (
                f"DIF is not judged where a group has under {thresholds.min_dif_group:,} responses, or none that can "
                f"be matched: {name_some(few)}."
            )


def _merged[Result: (dif.Dif, LogisticDif)](scored: Flags, of_scored: Result, of_pretest: Result) -> Result:
    def pick(name: str, own: Any) -> Any:
        picked = np.where(scored, own, getattr(of_pretest, name))
        return picked.tolist() if isinstance(own, list) else picked

    per_item = {name: own for name, own in vars(of_scored).items() if not isinstance(own, str)}
    return replace(of_scored, **{name: pick(name, own) for name, own in per_item.items()})


def _contrasts(
    count: int, groups: ArrayLike | None, reference: Any, focal: Any, thresholds: Thresholds, warnings: list[str]
) -> list[dif.Contrast]:
    if groups is None and reference is None and focal is None:
        return []
    if groups is None or reference is None:
        raise Refusal("DIF needs both the candidates' groups and the reference group.")
    whole = dif.Contrast.of(groups, count, reference, focal)
    if unlabelled := int((whole.membership < 0).sum()) * (focal is None):
        warnings.append(f"DIF leaves out the candidates who are in no group: {unlabelled:,}.")
    labels, sizes = np.unique(dif.group_labels(groups, count)[whole.membership == dif.FOCAL], return_counts=True)
    order = np.argsort(-sizes, kind="stable")
    large = labels[order][sizes[order] >= thresholds.min_dif_group].tolist() if len(labels) > 1 else []
    if left := large[MAX_FOCAL_GROUPS:]:
        warnings.append(f"Only the {MAX_FOCAL_GROUPS} largest groups are compared apart, and not {name_some(left)}.")
    return [whole, *(dif.Contrast.of(groups, count, reference, label) for label in large[:MAX_FOCAL_GROUPS])]
