"""The candidates who sat a form, and the design that connects two such samples."""

from dataclasses import dataclass

import numpy as np

from analysis import irt
from analysis.equating.settings import EquatingSettings
from analysis.irt.arrays import Flags, Integers
from analysis.loading.responses import Responses, load_responses
from analysis.scoring.fixed_form import FixedForm, FormScores
from itembank.errors import Refusal
from itembank.models import Administration


@dataclass(frozen=True)
class Sample:
    fixed: FixedForm
    responses: Responses
    scores: FormScores
    groups: np.ndarray

    @property
    def maximum(self) -> int:
        return int(self.scores.maxima.sum())

    def rows(self, group: str | None) -> Flags:
        """The sittings that have a score, in one group or in all."""
        return self.scores.sat if group is None else self.scores.sat & (self.groups == group)

    def counts(self, group: str | None = None) -> np.ndarray:
        return irt.tally(self.scores.raw[self.rows(group)], self.maximum)

    def unscored_items(self) -> dict[str, int]:
        """The column of each item that counts toward no score, and that most of the candidates were given."""
        given = np.bincount(self.responses.presented.items, minlength=len(self.responses.columns))
        return {
            column.code: number
            for number, column in enumerate(self.responses.columns)
            if column.code not in self.fixed.codes
            and not column.marking.is_dropped
            and given[number] >= 0.95 * self.scores.sat.sum()
        }


def load_sample(fixed: FixedForm, chosen: list[Administration], settings: EquatingSettings) -> Sample | None:
    """Those of the chosen administrations that gave this form, or None if they have no sittings."""
    own = [
        administration
        for administration in chosen
        if administration.form_id == fixed.form.pk and settings.selection.narrow(administration.sittings.all()).exists()
    ]
    if not own:
        return None
    responses = load_responses(own, settings.selection)
    scores = fixed.scores(responses)
    groups = responses.attribute(settings.group) if settings.group else [""] * len(scores.sat)
    return Sample(fixed, responses, scores, np.array(groups)) if scores.sat.any() else None


class Connection:
    """How two samples are connected: by common items where there are any, and otherwise by common candidates."""

    def __init__(self, new: Sample, base: Sample, asked: str | None) -> None:
        self.samples = (new, base)
        self.anchors: list[str] = []
        self.internal = False
        if asked in (None, "anchor"):
            self._find_anchors()
        self.kind = "anchor" if self.anchors else asked or "single-group"
        forms = f"{new.fixed.form} and {base.fixed.form}"
        if self.kind == "anchor" and not self.anchors:
            raise Refusal(f"{forms} have no items in common.")
        if self.kind == "single-group":
            both, largest = len(self._pairs(None)[0]), max(sample.scores.sat.sum() for sample in self.samples)
            # A few repeaters are a selected group, so they must be asked for by name.
            if both < (2 if asked else largest / 2):
                raise Refusal(
                    f"Nothing connects {forms}: they have no items in common, and {both:,} candidates sat both. "
                    "If the forms were handed out at random, choose the design random-groups."
                )
        self._anchor_scores = [self._anchor_score(sample) for sample in self.samples]

    def design(self, group: str | None = None) -> irt.EquatingDesign:
        new, base = self.samples
        if self.kind == "random-groups":
            return irt.EquatingDesign.random_groups(new.counts(group), base.counts(group))
        if self.kind == "single-group":
            return irt.EquatingDesign.single_group(irt.tally(self._pairs(group), [new.maximum, base.maximum]))
        top = max(maximum for _, maximum in self._anchor_scores)
        tables = [
            irt.tally(np.array([sample.scores.raw, anchor])[:, sample.rows(group)], [sample.maximum, top])
            for sample, (anchor, _) in zip(self.samples, self._anchor_scores, strict=True)
        ]
        return irt.EquatingDesign.anchor_groups(tables[0], tables[1], internal=self.internal)

    def _find_anchors(self) -> None:
        scored = [{m.revision.lineage: m.revision.item.code for m in sample.fixed.markings} for sample in self.samples]
        unscored = [
            {
                sample.responses.columns[column].revision.lineage: code
                for code, column in sample.unscored_items().items()
            }
            for sample in self.samples
        ]
        inside, outside = ([code for key, code in new.items() if key in base] for new, base in (scored, unscored))
        self.internal = len(inside) >= len(outside)
        self.anchors = inside if self.internal else outside

    def _anchor_score(self, sample: Sample) -> tuple[Integers, int]:
        if self.internal or not self.anchors:
            common = np.isin(sample.fixed.codes, self.anchors)
            return sample.scores.matrix[:, common].sum(axis=1, dtype=int), int(sample.scores.maxima[common].sum())
        common = np.isin(sample.responses.codes, self.anchors)
        maximum = sum(column.max_score for column in sample.responses.columns if column.code in self.anchors)
        return sample.responses.presented.keep_items(common).matrix().clip(0).sum(axis=1, dtype=int), maximum

    def _pairs(self, group: str | None) -> list[Integers]:
        """The raw scores of those who sat both forms, from the first sitting of each."""
        ids = [sample.responses.candidate_ids[sample.rows(group)] for sample in self.samples]
        places = np.intersect1d(ids[0], ids[1], return_indices=True)[1:]
        return [sample.scores.raw[sample.rows(group)][at] for sample, at in zip(self.samples, places, strict=True)]
