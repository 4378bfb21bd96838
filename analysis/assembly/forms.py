"""Mixed-integer assembly of one form, or of several parallel ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.assembly.blueprint import Blueprint
from analysis.assembly.catalogue import Catalogue
from analysis.assembly.conflicts import diagnose
from analysis.assembly.criterion import Criterion
from analysis.assembly.goal import Goal
from analysis.assembly.model import FormModel
from analysis.assembly.program import Clock, Solution
from analysis.assembly.results import Assembly, verified_forms
from analysis.assembly.sharing import Sharing
from analysis.assembly.specification import Specification
from analysis.irt.arrays import Floats, Progress
from itembank.errors import Refusal, name_some

MAX_FORMS = 50

# How far a parallel form may stray from the mean form at no cost: in information at the goal's points, in
# information a logit beyond them, and in expected score. Beyond that, 1% of straying costs this much of 1% of merit.
_BANDS = (0.005, 0.03, 0.01)
_STRAYING_COST = 0.2


def assemble_forms(
    catalogue: Catalogue,
    blueprint: Blueprint,
    goal: Goal,
    *,
    count: int = 1,
    gap: float = 0.01,
    time_limit: float = 60.0,
    progress: Progress | None = None,
) -> Assembly:
    """The `count` best forms that meet the blueprint, judged by the weakest of them.

    A single form is proved best where that is quick. Otherwise the search ends within `gap` of the bound, or at
    `time_limit` seconds with the best valid forms so far. Raises `Infeasible`, which names a smallest conflict and the
    nearest relaxation, when there are none; and `Refusal` when time ran out before any was found.
    """
    if not 1 <= count <= MAX_FORMS:
        raise Refusal(f"Ask for 1 to {MAX_FORMS} forms, not {count}.")
    if not 0 <= gap < 1:
        raise Refusal("The gap is a proportion, from 0 and under 1.")
    job = Job.of(catalogue, blueprint, goal, count, time_limit)
    if not goal.has_target:
        _require_length(job.specification)
    relaxed, mean_form = job.relax()
    if count == 1:
        model = job.model([1], whole=[True])
        solution = job.required(model.search(job.clock, gap=gap, prove=not job.criterion.approaches_target))
        return job.assembly(model.forms(solution), solution.bound, relaxed.bound)
    forms = _one_by_one(job, mean_form, abs(relaxed.bound), gap, progress)
    if len(forms) < count:
        model = job.model([1] * count, whole=[True] * count)
        forms = model.forms(job.required(model.search(job.clock, gap=gap)))
    bound = np.floor(relaxed.bound + 1e-6) if goal.objective == "shortest" else relaxed.bound
    return job.assembly(forms, float(bound), relaxed.bound)


@dataclass(frozen=True)
class Job:
    specification: Specification
    criterion: Criterion
    count: int
    clock: Clock

    @classmethod
    def of(cls, catalogue: Catalogue, blueprint: Blueprint, goal: Goal, count: int, time_limit: float) -> Job:
        clock = Clock(time_limit)
        if not len(catalogue.items):
            raise Refusal("There is no eligible item with parameters to assemble from.")
        specification = Specification(blueprint, catalogue)
        return cls(specification, Criterion.of(goal, specification), count, clock)

    def model(self, sizes: Sequence[int], *, whole: Sequence[bool], earlier: Sequence[Floats] = ()) -> FormModel:
        model = FormModel(self.specification, [*self.specification.rules, *self.criterion.rules], sizes, whole=whole)
        Sharing.of(self.specification, self.count).restrict(model.program, model.blocks, earlier)
        model.pursue(self.criterion)
        return model

    def relax(self) -> tuple[Solution, Floats]:
        """The linear relaxation, and its mean form."""
        model = self.model([self.count], whole=[False])
        relaxed = self.required(model.program.relax(self.clock.left))
        return relaxed, model.forms(relaxed)[0]

    def required(self, solution: Solution) -> Solution:
        if solution.infeasible:
            raise diagnose(self.specification, self.criterion.rules, self.count, self.clock)
        if solution.values is None:
            raise self.clock.expired()
        return solution

    def assembly(self, vectors: Sequence[Floats], bound: float, relaxation: float) -> Assembly:
        forms = verified_forms(self.specification, self.criterion, vectors)
        gap = self.criterion.gap(min(map(self.criterion.merit, vectors)), bound)
        warnings, timed_out = list(self.specification.warnings), self.clock.left == 0
        if timed_out:
            warnings.append(f"The solver stopped at its time limit, up to {gap:.2%} short of the best.")
        reading = self.criterion.reading
        return Assembly(forms, reading(bound), reading(relaxation), gap, timed_out, warnings)


def _one_by_one(job: Job, mean_form: Floats, merit: float, gap: float, progress: Progress | None) -> list[Floats]:
    """Solve each form beside the fractional sum of those still to come, so that it leaves them their share.

    One joint program has a copy of each solution for every order of the forms, and is far slower.
    """
    features, bands = _likeness(job)
    centre = np.maximum(features @ mean_form, 1e-9)
    forms: list[Floats] = []
    for remaining in range(job.count, 0, -1):
        if progress:
            progress(len(forms) / job.count, f"Form {len(forms) + 1} of {job.count}")
        sizes = [1, remaining - 1] if remaining > 1 else [1]
        model = job.model(sizes, whole=[True, False][: len(sizes)], earlier=forms)
        model.prefer(features / centre[:, None], 1 - bands, 1 + bands, _STRAYING_COST * merit)
        # Each form's miss is the others' gain, so it gets half of the gap.
        solution = model.search(job.clock, gap=gap / 2, share=1 / remaining)
        if solution.values is None:
            break
        forms.append(model.forms(solution)[0])
    return forms


def _likeness(job: Job) -> tuple[Floats, Floats]:
    """What parallel forms should agree on, as rows over a form's vector, and how closely."""
    items, theta = job.specification.catalogue.items, job.criterion.goal.theta
    points = [] if job.criterion.approaches_target else theta
    groups = (
        items.information(points),
        items.information([min(theta) - 1, max(theta) + 1]),
        items.expected_scores([np.mean(theta)]),
    )
    return job.specification.widened(np.vstack(groups)), np.repeat(_BANDS, [len(group) for group in groups])


def _require_length(specification: Specification) -> None:
    """More items always give more information, so something must stop a form from taking them all."""
    limited = ~specification.allowed(specification.rules)
    for rule in specification.rules:
        if rule.bases is None:
            limited[rule.totals[np.flatnonzero(np.isfinite(rule.upper))].indices] = True
    for column, members in enumerate(specification.sets.values(), len(specification.catalogue)):
        limited[members] |= limited[column]
    if free := specification.catalogue.codes_of(~limited):
        raise Refusal(
            f"Nothing limits how many of these items a form takes: {name_some(free, 5)}. "
            "Add a count with no condition, for the form's length."
        )
