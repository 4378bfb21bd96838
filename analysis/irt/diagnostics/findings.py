"""Which items need a look, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.irt.arrays import Flags
from analysis.irt.diagnostics.classical import clearly_negative
from analysis.irt.diagnostics.evidence import Evidence
from analysis.irt.diagnostics.model_fit import ModelFit
from itembank.thresholds import Thresholds

# Most serious first.
KINDS = (
    "key",
    "negative-discrimination",
    "large-dif",
    "misfit",
    "distractor",
    "dependence",
    "moderate-dif",
    "nonuniform-dif",
    "mean-square",
    "low-discrimination",
    "hard",
    "easy",
)
MIN_RESPONSES = 20
# On a shorter test each response pulls the estimate toward itself, and every mean square is low.
MIN_LENGTH_FOR_OVERFIT = 20
MIN_PAIR_CANDIDATES = 100


@dataclass(frozen=True)
class Finding:
    """`size` ranks findings of one kind. `option` names the distractor, for the kinds that have one."""

    item: str
    kind: str
    reason: str
    size: float
    option: str | None = None


def find_problems(
    evidence: Evidence, option_names: Sequence[Sequence[str]] | None, thresholds: Thresholds
) -> list[Finding]:
    enough = evidence.classical.responses >= MIN_RESPONSES
    # An adaptive test gives its scored items to the candidates who have an even chance on them.
    unselected = enough & ~(evidence.criterion.scored & evidence.is_adaptive)
    findings = list(_keys(evidence, unselected, option_names))
    miskeyed = {finding.item for finding in findings if finding.kind == "key"}
    findings += [*_classical(evidence, unselected, miskeyed, thresholds), *_dif(evidence)]
    if fit := evidence.fit:
        findings += _misfit(fit, enough[fit.columns], thresholds)
        findings += _mean_squares(fit, unselected[fit.columns], thresholds)
        findings += _dependence(fit, thresholds)
    return sorted(findings, key=lambda finding: (KINDS.index(finding.kind), -finding.size))


def _keys(evidence: Evidence, judged: Flags, option_names: Sequence[Sequence[str]] | None) -> Iterator[Finding]:
    if not (options := evidence.options):
        return
    for item in np.flatnonzero(judged & (options.rival > 0)).tolist():
        if option_names and not option_names[item]:
            continue
        rival, key = options.rival[item], evidence.classical.corrected_point_biserial[item]
        name = option_names[item][rival - 1] if option_names else chr(ord("A") + rival - 1)
        own = options.correlation[item, rival]
        versus = f"correlation {own:.2f}; " + ("nobody chose the key" if np.isnan(key) else f"the key's is {key:.2f}")
        if options.behaves_like_key[item]:
            kind, reason = "key", f"The key may be wrong: option {name} behaves like the key ({versus})."
        else:
            kind, reason = "distractor", f"Distractor {name} draws the stronger candidates ({versus})."
        yield Finding(evidence.codes[item], kind, reason, float(own - np.nan_to_num(key)), name)


def _classical(evidence: Evidence, judged: Flags, miskeyed: set[str], thresholds: Thresholds) -> Iterator[Finding]:
    statistics, least = evidence.classical, thresholds.min_point_biserial
    negative = clearly_negative(statistics.corrected_point_biserial, statistics.responses)
    for item in np.flatnonzero(judged):
        code, p, r = evidence.codes[item], float(statistics.p[item]), float(statistics.corrected_point_biserial[item])
        if negative[item] and code not in miskeyed:
            reason = f"Stronger candidates do worse (corrected point-biserial {r:.2f}): check the key or the marking."
            yield Finding(code, "negative-discrimination", reason, -r)
        elif r < least:
            reason = f"Low discrimination: the corrected point-biserial is {r:.3f}, under {least:g}."
            yield Finding(code, "low-discrimination", reason, -r)
        if p < thresholds.min_p:
            yield Finding(code, "hard", f"Hard: p is {p:.3f}, under {thresholds.min_p:g}.", -p)
        if p > thresholds.max_p:
            yield Finding(code, "easy", f"Easy: p is {p:.3f}, over {thresholds.max_p:g}.", p)


def _dif(evidence: Evidence) -> Iterator[Finding]:
    for comparison in evidence.comparisons:
        dif, logistic = comparison.matched, comparison.logistic
        for item in np.flatnonzero(dif.flagged):
            kind, word = ("large-dif", "Large") if dif.classes[item] == "C" else ("moderate-dif", "Moderate")
            binary, effect = not np.isnan(dif.delta[item]), float(dif.effect_size[item])
            size = f"delta {dif.delta[item]:.2f}" if binary else f"effect size {effect:.2f}"
            other = dif.focal if dif.favours[item] == dif.reference else dif.reference
            reason = f"{word} DIF (class {dif.classes[item]}, {size}): it favours {dif.favours[item]} over {other}."
            # A delta of 1 and an effect size of 0.17 are the same boundary.
            yield Finding(evidence.codes[item], kind, reason, abs(dif.delta[item] if binary else effect / 0.17))
        crossing = np.isin(logistic.classes, ["B", "C"]) & (logistic.nonuniform_chi_square > 6.63)
        for item in np.flatnonzero(crossing & ~dif.flagged):
            change = float(logistic.r_squared_change[item])
            reason = f"DIF between {dif.reference} and {dif.focal} changes with ability (R-squared gains {change:.3f})."
            yield Finding(evidence.codes[item], "nonuniform-dif", reason, change)


def _misfit(fit: ModelFit, judged: Flags, thresholds: Thresholds) -> Iterator[Finding]:
    rmsd = fit.residuals.rmsd
    for item in np.flatnonzero(judged & (rmsd > thresholds.max_rmsd) & (fit.residuals.largest > 3.3)):
        reason = f"Misfit: the responses lie {rmsd[item]:.3f} from the model's curve, over {thresholds.max_rmsd:g}."
        yield Finding(fit.items.codes[item], "misfit", reason, float(rmsd[item]))


def _mean_squares(fit: ModelFit, judged: Flags, thresholds: Thresholds) -> Iterator[Finding]:
    low, high, squares = thresholds.min_mean_square, thresholds.max_mean_square, fit.mean_squares
    values, z = np.array([squares.infit, squares.outfit]), np.array([squares.z_infit, squares.z_outfit])
    outside = ((values > high) & (z > 2)) | ((values < low) & (z < -2) & (fit.length >= MIN_LENGTH_FOR_OVERFIT))
    for item in np.flatnonzero(judged & outside.any(axis=0)):
        infit, outfit = values[:, item]
        reason = f"Mean square outside {low:g} to {high:g}: infit is {infit:.2f} and outfit {outfit:.2f}."
        yield Finding(fit.items.codes[item], "mean-square", reason, float(np.abs(values[:, item] - 1).max()))


def _dependence(fit: ModelFit, thresholds: Thresholds) -> Iterator[Finding]:
    q3 = fit.q3
    excess = np.nan_to_num(q3.correlations - q3.mean)
    np.fill_diagonal(excess, 0)
    # There are many pairs, so chance must be ruled out firmly.
    sure = (q3.candidates >= MIN_PAIR_CANDIDATES) & (excess * np.sqrt(q3.candidates) > 5)
    excess = np.where(sure, excess, 0)
    for item in np.flatnonzero(excess.max(axis=1) > thresholds.max_q3):
        partner = excess[item].argmax()
        code, other = fit.items.codes[q3.items[item]], fit.items.codes[q3.items[partner]]
        reason = f"Goes with {other} more than ability explains: Q3 is {q3.correlations[item, partner]:.2f}."
        yield Finding(code, "dependence", reason, float(excess[item, partner]))
