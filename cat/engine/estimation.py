"""Brings a sitting's estimate and standard error up to date with its latest answer."""

import math
from typing import Any

from analysis.irt.arrays import Floats
from cat.engine.plan import (
    EAP,
    EXTRA,
    MAIN,
    MAP,
    OWEN_ML,
    TERMS,
    WLE,
    Tables,
    derivative,
    inner_kernel,
    locate,
    polynomial,
)
from cat.engine.state import Evidence

_LOGISTIC_TO_NORMAL = 1.702
# Newton's method squares the error, so a step this short lands within about 1e-6 of the root.
_LAST_STEP = 2e-3
# Keeps weights clear of subnormal numbers, on which arithmetic is slow.
_LEAST_WEIGHT = 1e-200
_LEAST_INFORMATION = 1e-24


@inner_kernel
def update_estimate(settings: Any, tables: Tables, now: Any, evidence: Evidence, item: int, score: int) -> None:
    likelihood = tables.rows[item] + score
    if settings.keeps_weights:
        mean, sd, now.rescale = _reweigh(tables.nodes, evidence.weights, tables.likelihoods[likelihood], now.rescale)
        if settings.estimator == EAP:
            now.theta, now.se = mean, sd
            return
    if settings.estimator == OWEN_ML and (now.total_score == 0 or now.points_lost == 0):
        if now.length == 1:
            now.theta = now.prior_mean
        if tables.rows[item + 1] - tables.rows[item] == 2:
            _update_owen(now, tables.parameters, item, score)
        else:
            _match_moments(now, tables.nodes, tables.likelihoods[likelihood])
        now.theta = min(max(now.theta, settings.low), settings.high)
        return
    precision = 1.0 / (now.prior_sd * now.prior_sd) if settings.estimator == MAP else 0.0
    now.theta = _maximise(settings, tables, now, evidence, precision)
    cell, x = locate(settings, now.theta)
    catch_up(tables.series, evidence, MAIN, cell, now.length)
    information = polynomial(evidence.sums[MAIN, cell], TERMS, x)
    now.se = 1.0 / math.sqrt(max(information + precision, _LEAST_INFORMATION))


@inner_kernel
def catch_up(series: Floats, evidence: Evidence, kind: int, cell: int, length: int) -> None:
    """Add the answers that this cell has not yet seen. An estimate seldom leaves its cell, so that is usually one."""
    sums = evidence.sums[kind, cell]
    for position in range(evidence.summed[kind, cell], length):
        terms = series[kind, cell, evidence.trail[position].row]
        for term in range(2 * TERMS):
            sums[term] += terms[term]
    evidence.summed[kind, cell] = length


@inner_kernel
def _reweigh(nodes: Floats, weights: Floats, likelihood: Floats, rescale: float) -> tuple[float, float, float]:
    """Multiply the weights by the answer's likelihood. Returns their mean, their SD and what scales them to 1."""
    total = first = second = 0.0
    for node in range(len(nodes)):
        weight = weights[node] * rescale * likelihood[node] + _LEAST_WEIGHT
        weights[node] = weight
        total += weight
        first += weight * nodes[node]
        second += weight * nodes[node] * nodes[node]
    rescale = 1.0 / total
    mean = first * rescale
    return mean, math.sqrt(max(second * rescale - mean * mean, 0.0)), rescale


@inner_kernel
def _update_owen(now: Any, parameters: Floats, item: int, score: int) -> None:
    """Owen (1969): the moments of the posterior, for a normal prior and the normal ogive nearest the item's curve."""
    slope = (2 * score - 1) * parameters[0, item] / _LOGISTIC_TO_NORMAL
    guessing = parameters[2, item] * score
    scale = slope / math.sqrt(1.0 + slope * slope * now.se * now.se)
    z = max(scale * (now.theta - parameters[1, item]), -30.0)
    density = (1.0 - guessing) * math.exp(-0.5 * z * z) / math.sqrt(2.0 * math.pi)
    hazard = density / (guessing + (1.0 - guessing) * 0.5 * math.erfc(-z / math.sqrt(2.0)))
    shift = now.se * scale
    now.theta += now.se * shift * hazard
    now.se *= math.sqrt(1.0 - shift * shift * hazard * (hazard + z))


@inner_kernel
def _match_moments(now: Any, nodes: Floats, likelihood: Floats) -> None:
    """Owen's idea for an item with more scores than two, where the moments have no closed form."""
    total = first = second = 0.0
    for node in range(len(nodes)):
        z = (nodes[node] - now.theta) / now.se
        weight = math.exp(-0.5 * z * z) * (likelihood[node] + _LEAST_WEIGHT)
        total, first, second = total + weight, first + weight * z, second + weight * z * z
    mean = first / total
    now.theta += now.se * mean
    now.se = max(now.se * math.sqrt(max(second / total - mean * mean, 0.0)), 0.25 * (nodes[1] - nodes[0]))


@inner_kernel
def _maximise(settings: Any, tables: Tables, now: Any, evidence: Evidence, precision: float) -> float:
    """The highest point. Guessing can give the likelihood several peaks, so each tall one is climbed."""
    weights, is_weighted = evidence.weights, settings.estimator == WLE
    tallest = 0.0
    for node in range(len(weights) if settings.has_guessing else 0):
        tallest = max(tallest, weights[node])
    best, best_height, reach = now.theta, -math.inf, math.inf
    # Warm's weight moves a peak away from the likelihood's, so the last estimate is a start too, as node -1.
    node = _next_peak(weights, -1, tallest) if settings.has_guessing and not is_weighted else -1
    while node < len(weights):
        start = now.theta if node < 0 else tables.nodes[node]
        if node >= 0 and not is_weighted:
            reach = tables.nodes[1] - tables.nodes[0]
        peak, height = _climb(settings, tables.series, now, evidence, precision, start, reach)
        if not settings.has_guessing:
            return peak
        if not is_weighted:
            height += math.log(weights[node])
        if height > best_height:
            best, best_height = peak, height
        node = _next_peak(weights, node, tallest * (0.2 if is_weighted else 1.0))
    return best


@inner_kernel
def _next_peak(weights: Floats, after: int, tallest: float) -> int:
    last = len(weights) - 1
    for node in range(after + 1, last + 1):
        weight = weights[node]
        if weight > 0.5 * tallest and weight >= weights[max(node - 1, 0)] and weight >= weights[min(node + 1, last)]:
            return node
    return last + 1


@inner_kernel
def _climb(
    settings: Any, series: Floats, now: Any, evidence: Evidence, precision: float, theta: float, reach: float
) -> tuple[float, float]:
    """The peak within `reach` of `theta`, by Newton's method inside a bracket, and its height: the weighted
    log-likelihood for Warm's estimate, and otherwise the gain from `theta`."""
    below, above = theta - reach, theta + reach
    height = previous_slope = moved = 0.0
    for _ in range(60):
        cell, x = locate(settings, theta)
        catch_up(series, evidence, MAIN, cell, now.length)
        sums = evidence.sums[MAIN, cell]
        slope = polynomial(sums, 0, x) + (now.prior_mean - theta) * precision
        bend = precision - derivative(sums, 0, x) * settings.cells_per_unit
        height += 0.5 * (slope + previous_slope) * moved
        if settings.estimator == WLE:
            catch_up(series, evidence, EXTRA, cell, now.length)
            extra = evidence.sums[EXTRA, cell]
            information = max(polynomial(sums, TERMS, x), _LEAST_INFORMATION)
            pull = 0.5 * polynomial(extra, TERMS, x) / information
            change = 0.5 * derivative(extra, TERMS, x) - pull * derivative(sums, TERMS, x)
            slope, bend = slope + pull, bend - change / information * settings.cells_per_unit
            height = polynomial(extra, 0, x) + 0.5 * math.log(information) if settings.has_guessing else 0.0
        below, above = (theta, above) if slope > 0.0 else (below, theta)
        step = slope / max(max(bend, abs(slope)), 1e-300)
        target = min(max(theta + step, settings.low), settings.high)
        if abs(target - theta) < _LAST_STEP:
            return target, height
        if not below < target < above:
            target = 0.5 * (max(below, settings.low) + min(above, settings.high))
        theta, moved, previous_slope = target, target - theta, slope
    return theta, height
