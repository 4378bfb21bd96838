"""Brings a sitting's estimate and standard error up to date with its latest answer."""

import math

from cat.engine.state import EAP, OWEN_ML, TERMS, Plan, State, derivative, inner_kernel, locate, polynomial

_LOGISTIC_TO_NORMAL = 1.702
# Newton's method squares the error, so a step this short lands within about 1e-6 of the root.
_LAST_STEP = 2e-3
# Keeps weights clear of subnormal numbers, on which arithmetic is slow.
_LEAST_WEIGHT = 1e-200
_LEAST_INFORMATION = 1e-24


@inner_kernel
def update_estimate(plan: Plan, state: State, item: int, score: int) -> None:
    now = state.now
    if len(plan.nodes):
        mean, sd = _reweigh(plan, state, item, score)
        if plan.estimator == EAP:
            now.theta, now.se = mean, sd
            return
    if plan.estimator == OWEN_ML and (now.total_score == 0 or now.total_score == now.length):
        _update_owen(plan, state, item, score)
        return
    now.theta = _maximise(plan, state)
    cell, x = locate(plan, now.theta)
    _catch_up(plan, state, cell)
    now.se = 1.0 / math.sqrt(max(polynomial(state.sums[cell], TERMS, x), _LEAST_INFORMATION))


@inner_kernel
def _reweigh(plan: Plan, state: State, item: int, score: int) -> tuple[float, float]:
    """Multiply the weights at the nodes by the answer's likelihood, and return their mean and standard deviation."""
    likelihood, rescale = plan.likelihoods[item, score], state.now.rescale
    total = first = second = 0.0
    for node in range(len(plan.nodes)):
        weight = state.weights[node] * rescale * likelihood[node] + _LEAST_WEIGHT
        state.weights[node] = weight
        total += weight
        first += weight * plan.nodes[node]
        second += weight * plan.nodes[node] * plan.nodes[node]
    state.now.rescale = rescale = 1.0 / total
    mean = first * rescale
    return mean, math.sqrt(max(second * rescale - mean * mean, 0.0))


@inner_kernel
def _update_owen(plan: Plan, state: State, item: int, score: int) -> None:
    """Owen (1969): the moments of the posterior, for a normal prior and the normal ogive nearest the item's curve."""
    now = state.now
    slope = (2 * score - 1) * plan.a[item] / _LOGISTIC_TO_NORMAL
    guessing = plan.c[item] * score
    scale = slope / math.sqrt(1.0 + (slope * now.se) ** 2)
    z = max(scale * (now.theta - plan.b[item]), -30.0)
    density = (1.0 - guessing) * math.exp(-0.5 * z * z) / math.sqrt(2.0 * math.pi)
    hazard = density / (guessing + (1.0 - guessing) * 0.5 * math.erfc(-z / math.sqrt(2.0)))
    now.theta = min(max(now.theta + now.se**2 * scale * hazard, plan.low), plan.high)
    now.se *= math.sqrt(1.0 - (now.se * scale) ** 2 * hazard * (hazard + z))


@inner_kernel
def _maximise(plan: Plan, state: State) -> float:
    """Where the likelihood is highest. Guessing can give it several peaks, so each tall one is climbed."""
    if not plan.has_guessing:
        return _climb(plan, state, state.now.theta, math.inf)[0]
    weights, last = state.weights, len(plan.nodes) - 1
    tallest = 0.0
    for node in range(last + 1):
        tallest = max(tallest, weights[node])
    best, best_height = state.now.theta, -math.inf
    for node in range(last + 1):
        weight = weights[node]
        if weight > 0.5 * tallest and weight >= weights[max(node - 1, 0)] and weight >= weights[min(node + 1, last)]:
            peak, rise = _climb(plan, state, plan.nodes[node], plan.nodes[1] - plan.nodes[0])
            height = math.log(weight) + rise
            if height > best_height:
                best, best_height = peak, height
    return best


@inner_kernel
def _climb(plan: Plan, state: State, theta: float, reach: float) -> tuple[float, float]:
    """The peak within `reach` of `theta`, by Newton's method inside a bracket, and the log-likelihood gained."""
    below, above = theta - reach, theta + reach
    rise = previous_slope = moved = 0.0
    for _ in range(60):
        cell, x = locate(plan, theta)
        _catch_up(plan, state, cell)
        slope = polynomial(state.sums[cell], 0, x)
        bend = -derivative(state.sums[cell], x) * plan.cells_per_unit
        rise += 0.5 * (slope + previous_slope) * moved
        below, above = (theta, above) if slope > 0.0 else (below, theta)
        step = slope / max(bend, abs(slope), 1e-300)
        target = min(max(theta + step, plan.low), plan.high)
        if abs(target - theta) < _LAST_STEP:
            return target, rise
        if not below < target < above:
            target = 0.5 * (max(below, plan.low) + min(above, plan.high))
        theta, moved, previous_slope = target, target - theta, slope
    return theta, rise


@inner_kernel
def _catch_up(plan: Plan, state: State, cell: int) -> None:
    """Add the answers that this cell has not yet seen. An estimate seldom leaves its cell, so that is usually one."""
    sums = state.sums[cell]
    for position in range(state.summed[cell], state.now.length):
        terms = plan.polynomials[cell, state.items[position], state.scores[position]]
        for term in range(2 * TERMS):
            sums[term] += terms[term]
    state.summed[cell] = state.now.length
