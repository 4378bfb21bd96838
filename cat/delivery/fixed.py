"""A live fixed form: its items in order, scored by the same code as an imported administration."""

from collections.abc import Collection, Iterator

import numpy as np
from pydantic_core import from_json

from analysis import irt
from analysis.loading.columns import Column
from analysis.loading.parameters import Parameters, load_versions
from analysis.loading.responses import Responses
from analysis.scoring.candidates import score_form
from analysis.scoring.fixed_form import FixedForm
from analysis.scoring.runner import DEFAULT_ESTIMATOR, Basis, result_columns
from cat.delivery.delivered import DeliveredTest, ReplayedStep
from cat.delivery.form_rules import FormRules
from cat.delivery.history import Event, events_of, excluded_at
from cat.delivery.slots import ScoringRules, Slot
from itembank.errors import Refusal, name_some
from itembank.models import ConversionTable, ParameterVersion, Result, Sitting
from itembank.models.delivery import Setup
from itembank.models.sittings import NOT_REACHED, OMITTED


class FixedTest(DeliveredTest):
    def __init__(self, setup: Setup) -> None:
        assert setup.administration.form
        self.form = setup.administration.form
        super().__init__(setup, self.form)
        self.rules = FormRules(**setup.opening.rules) if setup.opening else FormRules()
        self.delivery, self.time_limit = self.rules.delivery, self.rules.time_limit
        parameters = load_versions(ParameterVersion.objects.filter(pk__in=setup.details["parameter_versions"]))
        self.items = parameters.items
        self.version_ids = dict(zip(self.items.codes, parameters.version_ids, strict=True))
        for item in self.items:
            self.by_code[item.code].max_score = int(max(item.category_scores))

    def next_item(self, sitting: Sitting, excluded: Collection[str]) -> Slot | None:
        return self._following(sitting.revisions, excluded)

    def steps(self, sitting: Sitting) -> Iterator[ReplayedStep]:
        for shown in range(len(sitting.answers) + 1):
            slot = self._following(sitting.revisions[:shown], excluded_at(sitting, shown + 1))
            yield ReplayedStep(slot.code if slot else None, reason="Next on the form.")

    def result(
        self, sitting: Sitting, scoring_rules: ScoringRules | None = None, table: ConversionTable | None = None
    ) -> Result:
        slots = {slot.code: self.remarked(slot, scoring_rules) for slot in self.slots.values() if not slot.is_pretest}
        missed = self._missed(sitting)
        counted = [
            slot
            for slot in slots.values()
            if slot.marking.credits_all or not (slot.marking.is_dropped or slot.code in missed)
        ]
        if not counted:
            return Result(sitting=sitting, details={"note": "No scored item was left to give."})
        fixed, responses = self._fixed_form(counted), self._responses(sitting, counted)
        table = table or self.setup.conversion_table
        try:
            if (table or self.setup.details["needs_table"]) and not (table and fixed.fits(table)):
                lacking = f" without {name_some(sorted(missed))}" if missed else ""
                raise Refusal(f"{self.form} has no conversion table for its items{lacking} and the passing standard.")
            scores = score_form(fixed, responses, table, DEFAULT_ESTIMATOR, irt.Population.normal(0, 1))
        except Refusal as refusal:
            # The answers must be stored all the same. Scoring the administration later adds the decision.
            found = fixed.scores(responses)
            raw_score = int(found.raw[0]) if found.sat[0] else None
            return Result(sitting=sitting, raw_score=raw_score, details={"note": refusal.message})
        basis = Basis(self.setup.administration, fixed, self.setup.standard, table, None)
        values = {name: column[0] for name, column in result_columns(basis, responses, scores).items()}
        values |= {"sitting": sitting, "details": from_json(values["details"])}
        return Result(**values, standard=self.setup.standard, conversion_table=table)

    def _following(self, shown: list[int], excluded: Collection[str]) -> Slot | None:
        order = list(self.slots)
        remaining = order[order.index(shown[-1]) + 1 :] if shown else order
        return next((self.slots[pk] for pk in remaining if self.slots[pk].code not in excluded), None)

    def _missed(self, sitting: Sitting) -> set[str]:
        """The items that a block kept the candidate from answering."""
        excluded = {code for event in events_of(sitting, Event.EXCLUDED).values() for code in event["items"]}
        shown = {self.slots[pk].code for pk in sitting.revisions}
        return excluded - shown | {self.slot_at(sitting, at).code for at in events_of(sitting, Event.BLOCKED)}

    def _fixed_form(self, counted: list[Slot]) -> FixedForm:
        calibrated = [slot.code for slot in counted if slot.code in self.items]
        parameters = Parameters(self.items.select(calibrated), [self.version_ids[code] for code in calibrated])
        areas = ["".join(slot.content_path[:1]) for slot in counted]
        return FixedForm(self.form, [slot.marking for slot in counted], areas, parameters, [])

    def _responses(self, sitting: Sitting, counted: list[Slot]) -> Responses:
        by_revision = dict(zip(sitting.revisions, sitting.answers, strict=False))
        answers = [by_revision.get(slot.revision.pk, NOT_REACHED) for slot in counted]
        values = list(dict.fromkeys([NOT_REACHED, OMITTED, *answers]))
        return Responses(
            administrations=[self.setup.administration],
            columns=[Column(slot.code, slot.marking, slot.max_score, bool(slot.revision.key)) for slot in counted],
            sitting_ids=[sitting.pk],
            candidate_ids=np.array([sitting.candidate_id]),
            administration_of=np.zeros(1, dtype=int),
            presented=irt.Scores.of([list(map(Slot.score, counted, answers, strict=True))]),
            answers=np.array(list(map(values.index, answers))),
            answer_values=values,
            pretest=np.zeros(len(counted), dtype=bool),
            seconds=None,
        )
