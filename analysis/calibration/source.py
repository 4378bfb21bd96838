"""Makes the fits that a calibration run needs, reading responses only if it has to."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from analysis import irt
from analysis.calibration.fit import Fit
from analysis.calibration.settings import KIND, CalibrationSettings
from analysis.irt.calibration.priors import Prior
from analysis.irt.diagnostics.direction import reversed_items
from analysis.loading.categories import category_scores, option_ids
from analysis.loading.parameters import Parameters, corrected_since, load_versions
from analysis.loading.responses import Responses, load_responses
from itembank.errors import Refusal, name_some
from itembank.models import Administration, ParameterStatus, ParameterVersion, Run, RunStatus
from itembank.runs.kinds import Job


class FitSource:
    def __init__(self, job: Job[CalibrationSettings]) -> None:
        self.job, self.bank, self.settings = job, job.bank, job.settings
        codes = self.settings.administrations
        if len(set(codes)) < len(codes):
            raise Refusal("Name each administration once.")
        self.administrations: list[Administration] = [
            job.actor.find(self.bank.administrations.all(), code=code) for code in codes
        ]
        self.parent = self._find_parent()

    def _find_parent(self) -> Run | None:
        if self.settings.source_run is None:
            return None
        runs = self.bank.runs.filter(kind=KIND, status=RunStatus.DONE)
        parent = self.job.actor.find(runs, pk=self.settings.source_run)
        free = {"link", "source_run"}
        if CalibrationSettings(**parent.settings).model_dump(exclude=free) != self.settings.model_dump(exclude=free):
            raise Refusal(f"{parent} was calibrated with other settings, so its estimates cannot be reused.")
        return parent

    @property
    def is_adaptive(self) -> bool:
        return any(administration.is_adaptive for administration in self.administrations)

    @cached_property
    def responses(self) -> Responses:
        self.job.progress(0.0, "Reading responses")
        responses = load_responses(self.administrations, self.settings.selection)
        if unknown := sorted(self.settings.item_models.keys() - set(responses.codes)):
            raise Refusal(f"These items are given a model but have no responses: {name_some(unknown)}.")
        return responses

    @cached_property
    def revision_ids(self) -> dict[str, int]:
        if self.parent:
            return self.parent.result["fit"]["revision_ids"]
        return {column.code: column.revision.pk for column in self.responses.columns}

    @cached_property
    def common(self) -> Parameters:
        """The bank's values of the items in the data, but for those whose key has been corrected since."""
        current = ParameterVersion.objects.filter(
            ~corrected_since(), revision__in=self.revision_ids.values(), status=ParameterStatus.CURRENT
        )
        return load_versions(current.order_by("revision__item"))

    def scores(self, anchors: irt.Items | None = None) -> irt.Scores:
        """The responses as the categories of each item's model, with the columns of `responses`."""
        return category_scores(self.responses, self._nominal(anchors))

    def fit(self, anchors: irt.Items | None = None) -> Fit:
        """Estimate every item, or all but the `anchors`, which then fix the scale."""
        if anchors is None and self.parent and not self.parent.result["fit"]["fixed"]:
            return Fit.restore(self.parent.result["fit"])
        responses, settings = self.responses, self.settings
        nominal = self._nominal(anchors)
        options = {each.code: option_ids(responses, each) for each in responses.columns if each.code in nominal}
        keys = {
            column.code: [place for place, option in enumerate(options[column.code]) if column.marking.score(option, 1)]
            for column in responses.columns
            if options.get(column.code)
        }
        scores = self.scores(anchors)
        calibration = irt.calibrate(
            scores,
            {code: settings.item_models.get(code, settings.model) for code in responses.codes},
            codes=responses.codes,
            groups=np.array(settings.administrations)[responses.administration_of],
            anchors=anchors,
            priors=[Prior.parse(text) for text in settings.priors] or None,
            latent=settings.latent,
            max_scores=[len(options[c.code]) - 1 if c.code in keys else c.max_score for c in responses.columns],
            keys=keys,
            min_slope=self.bank.thresholds.min_slope,
            progress=lambda share, step: self.job.progress(0.1 + 0.8 * share, step),
        )
        revision_ids = {column.code: column.revision.pk for column in responses.columns}
        fit = Fit.of(calibration, revision_ids, list(anchors.codes) if anchors else [], responses.input_hash)
        return replace(fit, warnings=[*responses.warnings, *fit.warnings, *self._reversed(fit, scores)])

    def _reversed(self, fit: Fit, scores: irt.Scores) -> list[str]:
        """A slope that is estimated holds a miskeyed item back. One that is fixed would let it through unremarked."""
        estimated = scores.keep_items(np.isin(self.responses.codes, fit.items.codes))
        population = irt.Population.normal(fit.population.mean, fit.population.sd)
        found = [code for code in reversed_items(estimated, fit.items, population) if code not in fit.fixed]
        return [f"Stronger candidates do worse on {name_some(found)}. Check the key before approving."] if found else []

    def _nominal(self, anchors: irt.Items | None) -> set[str]:
        models = dict.fromkeys(self.responses.codes, self.settings.model) | self.settings.item_models
        models |= {item.code: item.model for item in anchors or ()}
        return {code for code, model in models.items() if model == "nominal"}
