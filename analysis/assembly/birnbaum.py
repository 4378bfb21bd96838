"""Birnbaum's step-by-step filling of a target information curve (Hambleton & Swaminathan, section 11.2.2)."""

from dataclasses import replace

import numpy as np

from analysis.assembly.blueprint import Blueprint
from analysis.assembly.catalogue import Catalogue
from analysis.assembly.forms import Job
from analysis.assembly.goal import Goal
from analysis.assembly.model import FormModel
from analysis.assembly.results import Assembly
from analysis.assembly.rules import SLACK
from analysis.irt.arrays import Floats
from itembank.errors import Refusal

_LOOK_AHEAD_GAP = 0.05
_COMPLETION_GAP = 0.01


def fill_form(catalogue: Catalogue, blueprint: Blueprint, goal: Goal, *, time_limit: float = 60.0) -> Assembly:
    """Add the item that best fills the hard-to-fill areas under the target, until the target is reached.

    An item's worth is the information that it adds under the target, with each point weighted by what it still lacks.
    Each step chooses from a valid form that holds the items taken so far, so the blueprint can always be completed.
    The goal is `shortest`, which must reach its target, or `target-information`, which may fall short of it.
    """
    if goal.objective not in ("shortest", "target-information"):
        raise Refusal("Birnbaum's filling needs the objective shortest or target-information.")
    job = Job.of(catalogue, blueprint, goal, 1, time_limit)
    bound = job.relax()[0].bound
    specification = job.specification
    information = specification.widened(catalogue.items.information(goal.theta))
    model = FormModel(specification, [*specification.rules, *job.criterion.rules], [1], whole=[True])
    taken, lacking = model.program.lower, np.array(goal.levels, dtype=float)
    ahead = model.forms(job.required(model.search(job.clock, gap=_LOOK_AHEAD_GAP)))[0]
    steps = []
    while (lacking > SLACK).any():
        worth = lacking @ np.minimum(information, lacking[:, None]) * (model.program.upper - taken)
        if not ahead[worth.argmax()]:
            ahead = _look_ahead(job, model, worth / max(worth.max(), 1e-12), ahead)
        best = int((worth * ahead).argmax())
        if worth[best] * ahead[best] <= 0:
            break
        taken[best] = 1.0
        steps.append(catalogue.codes[best])
        lacking = np.maximum(lacking - information[:, best], 0.0)
    # The blueprint may need more items than the target did.
    rest = job.model([1], whole=[True])
    rest.program.lower[: len(taken)] = taken
    form = next(iter(rest.forms(rest.search(job.clock, gap=_COMPLETION_GAP))), ahead)
    made = job.assembly([form], bound, bound)
    extra = round(form[: len(catalogue.items)].sum()) - len(steps)
    overshoot = (
        f"The first {len(steps):,} items reached the target. The blueprint needed {extra:,} more, so the form "
        "overshoots it. The mixed-integer method can come closer."
    )
    overshot = extra and goal.objective == "target-information" and (lacking <= SLACK).all()
    return replace(made, steps=steps, warnings=[*made.warnings, overshoot] if overshot else made.warnings)


def _look_ahead(job: Job, model: FormModel, gains: Floats, current: Floats) -> Floats:
    """A valid form with the items taken so far and the most of `gains`, or `current` once time is up."""
    model.program.gains = gains
    forms = model.forms(model.search(job.clock, gap=_LOOK_AHEAD_GAP))
    return forms[0] if forms else current
