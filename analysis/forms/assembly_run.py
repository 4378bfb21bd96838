"""The run that assembles draft forms from a blueprint."""

from dataclasses import asdict
from typing import Any

from analysis import assembly
from analysis.forms.actions import create_form
from analysis.forms.assembly_report import THETA, assembly_report
from analysis.forms.blueprints import constraints_of
from analysis.forms.drafts import MAX_FORM_LENGTH
from analysis.forms.settings import AssemblySettings, cut_in_force, free_codes
from analysis.forms.stock import load_stock
from itembank.actions.banks import lock
from itembank.errors import Refusal
from itembank.models import ItemRole, Run
from itembank.plain import content_hash
from itembank.reports.description import Report
from itembank.runs.kinds import Job, Outcome, Runner, Scope


class FormAssemblyRunner(Runner[AssemblySettings]):
    settings_class = AssemblySettings

    def scope(self, job: Job[AssemblySettings]) -> Scope:
        settings = job.settings
        job.actor.find(job.bank.blueprints.all(), code=settings.blueprint)
        settings.goal_for(job.bank, settings.objective)
        if settings.method == "birnbaum" and settings.count > 1:
            raise Refusal("Birnbaum's filling makes one form at a time.")
        return Scope(settings.blueprint)

    def compute(self, job: Job[AssemblySettings]) -> Outcome:
        settings = job.settings
        blueprint = job.actor.find(job.bank.blueprints.all(), code=settings.blueprint)
        goal = settings.goal_for(job.bank, settings.objective)
        job.progress(0, "Loading the bank")
        stock = load_stock(job.bank)
        catalogue = stock.catalogue(pretest=() if settings.allow_unstable else stock.unstable)
        warnings = [] if settings.allow_unstable else stock.note_unstable("allow unstable items")
        job.progress(0, "Solving")
        try:
            result = _solve(job, catalogue, constraints_of(blueprint), goal)
        except Refusal as refusal:
            raise Refusal(" ".join([refusal.message, *warnings]), refusal.problems) from None
        if max(len(form.items) for form in result.forms) > MAX_FORM_LENGTH:
            raise Refusal(f"A form can hold {MAX_FORM_LENGTH:,} items at most. Limit the blueprint's length.")
        if not settings.theta and cut_in_force(job.bank) is None:
            warnings.append("The bank's forms have no passing standard, so the goal is at theta 0.")
        taken = set(job.bank.forms.values_list("code", flat=True))
        codes = free_codes(settings.name or blueprint.code, taken, settings.count)

        def store(run: Run) -> None:
            lock(job.bank)
            for code, form in zip(codes, result.forms, strict=True):
                roles = dict(zip(form.items, form.roles, strict=True))
                create_form(job.actor, job.bank, code, roles, blueprint=blueprint, run=run)

        forms = [_describe(code, form, catalogue, goal) for code, form in zip(codes, result.forms, strict=True)]
        stored = asdict(result) | {"forms": forms, "optimal": result.optimal, "goal": goal, "levels": goal.levels}
        stored |= {"eligible": len(catalogue.items), "blueprint": blueprint.rows}
        return Outcome(stored, content_hash(stock.input_hash, blueprint.rows), warnings + result.warnings, store)

    def report(self, run: Run) -> Report:
        return assembly_report(run)

    def summary(self, run: Run) -> dict[str, Any]:
        fields = ("name", "items", "roles", "value", "information_at_goal")
        forms = [{name: form[name] for name in fields} for form in run.result["forms"]]
        return {"forms": forms} | {name: run.result[name] for name in ("bound", "relaxation", "gap", "optimal")}


def _solve(
    job: Job[AssemblySettings], catalogue: assembly.Catalogue, blueprint: assembly.Blueprint, goal: assembly.Goal
) -> assembly.Assembly:
    settings = job.settings
    if settings.method == "birnbaum":
        return assembly.fill_form(catalogue, blueprint, goal, time_limit=settings.time_limit)
    return assembly.assemble_forms(
        catalogue,
        blueprint,
        goal,
        count=settings.count,
        gap=settings.gap,
        time_limit=settings.time_limit,
        progress=job.progress,
    )


def _describe(
    name: str, form: assembly.AssembledForm, catalogue: assembly.Catalogue, goal: assembly.Goal
) -> dict[str, Any]:
    scored = catalogue.items.select(
        c for c, role in zip(form.items, form.roles, strict=True) if role != ItemRole.PRETEST
    )
    positions = catalogue.locate(form.items)
    content, difficulty = catalogue.content, catalogue.attribute("difficulty").numbers
    return asdict(form) | {
        "name": name,
        "content": [content[position] for position in positions],
        "difficulty": difficulty[positions],
        "information": scored.information(THETA).sum(axis=1),
        "expected_score": scored.expected_scores(THETA).sum(axis=1),
        "information_at_goal": scored.information(goal.theta).sum(axis=1),
    }
