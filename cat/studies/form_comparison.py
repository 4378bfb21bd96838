"""An adaptive exam against a fixed form, as a run."""

from dataclasses import asdict
from typing import Any

from analysis.loading.parameters import Parameters, load_frozen
from cat import engine
from cat.comparability.verdict_report import TONES, checks_table, criteria_titles
from cat.engine.limits import check_items
from cat.engine.real_data import EXPOSURE_CRITERIA
from cat.pools.loading import withdrawn_items
from cat.studies import comparison
from cat.studies.basis import Basis, PoolRunner
from cat.studies.settings import FormComparisonSettings
from itembank.errors import Refusal
from itembank.models import ItemRole, Run
from itembank.reports.description import Report, Section, Text
from itembank.runs.kinds import Job, Outcome

_NOTE = (
    "Differences are the form less the adaptive exam. The form is scored by the exam's estimator. Every candidate "
    "sees every item of a form, so the two exposure criteria are shown and do not count toward the verdict."
)


class FormComparisonRunner(PoolRunner[FormComparisonSettings]):
    settings_class = FormComparisonSettings

    def check(self, job: Job[FormComparisonSettings], basis: Basis) -> str:
        _form_parameters(job)
        return f"against {job.settings.form}"

    def compute(self, job: Job[FormComparisonSettings]) -> Outcome:
        basis, form = Basis.of(job), _form_parameters(job)
        found = engine.compare_with_form(basis.packed(), form.items, **basis.options(job))
        return basis.outcome(asdict(found), form.input_hash)

    def report(self, run: Run) -> Report:
        result, verdict = run.result, run.result["verdict"]
        conditions = [result["adaptive"], result["fixed"]]
        adaptive, fixed = (each["marginal"] for each in conditions)
        text = (
            f"{verdict.capitalize()}. The adaptive exam decides rightly for {adaptive['decision_accuracy']:.1%} of "
            f"candidates with {adaptive['length']:.1f} items on average, and the form for "
            f"{fixed['decision_accuracy']:.1%} with {fixed['length']:.0f}."
        )
        judged = [check for check in result["checks"] if check["criterion"] not in EXPOSURE_CRITERIA]
        if verdict != "comparable" and (criteria := criteria_titles(judged, verdict)):
            text += f" {'In doubt' if verdict == 'undecided' else 'Outside the tolerance'}: {', '.join(criteria)}."
        sections = [
            Section("Verdict", [checks_table("", result["checks"], _NOTE)]),
            Section("Overall results", comparison.conditions_table(conditions)),
            comparison.by_ability(conditions),
            comparison.method(run, ("Tests simulated", comparison.tests_simulated(conditions))),
        ]
        title = f"{run.exam}, pool {result['pool']}, against the form {run.settings['form']}"
        return Report(title, Text(text, TONES[verdict]), sections)

    def summary(self, run: Run) -> dict[str, Any]:
        sides = {side: comparison.condition_summary(run.result[side]) for side in ("adaptive", "fixed")}
        return {"verdict": run.result["verdict"], "checks": run.result["checks"], **sides}


def _form_parameters(job: Job[FormComparisonSettings]) -> Parameters:
    form = job.actor.find(job.bank.forms.exclude(frozen_at=None), code=job.settings.form)
    if form.entries.exclude(role=ItemRole.PRETEST).filter(parameters=None).exists():
        raise Refusal(
            f"The form {form} was frozen with scored items that had no parameters, so it cannot be simulated."
        )
    frozen, withdrawn = load_frozen(form), set(withdrawn_items(form))
    kept = [place for place, code in enumerate(frozen.items.codes) if code not in withdrawn]
    check_items(items := frozen.items.select(kept))
    return Parameters(items, [frozen.version_ids[place] for place in kept])
