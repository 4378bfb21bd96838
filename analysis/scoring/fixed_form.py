"""A frozen form as it is scored today: its scored items, less any that a scoring rule has dropped."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import Max

from analysis import irt
from analysis.irt.arrays import Flags, Integers
from analysis.loading.parameters import Parameters, load_current_for, load_frozen, load_versions
from analysis.loading.responses import Responses
from itembank.errors import Refusal, name_some
from itembank.item_types.marking import Marking, rules_in_force
from itembank.models import (
    ConversionTable,
    Form,
    ItemRole,
    ParameterStatus,
    ParameterVersion,
    PassingStandard,
    Revision,
    Run,
)

# Each item's parameters and their version's id, by the item's code.
Versions = dict[str, tuple[irt.Item, int]]


@dataclass(frozen=True)
class FormScores:
    """Sittings x the form's scored items, in which an item with no answer is wrong.

    `sat` marks the sittings that reached at least one scored item. The others have no score.
    """

    matrix: Integers
    maxima: Integers
    sat: Flags

    @property
    def raw(self) -> Integers:
        return self.matrix.sum(axis=1, dtype=int)


@dataclass(frozen=True)
class FixedForm:
    """Some items may have no `parameters`. `recalibrated` names those whose frozen values its own sittings replaced."""

    form: Form
    markings: list[Marking]
    areas: list[str]
    parameters: Parameters
    recalibrated: list[str]

    @classmethod
    def load(cls, form: Form, *, post_equated: bool = False) -> FixedForm:
        """With the frozen parameters or, if `post_equated`, any that an approved calibration of the form gave."""
        if not form.frozen_at:
            raise Refusal(f"The form {form} is a draft. Freeze it first.")
        rules = rules_in_force(form.bank)
        scored = form.entries.exclude(role=ItemRole.PRETEST).select_related("revision__item")
        marked = [(entry, Marking(entry.revision, rules.get(entry.revision.lineage))) for entry in scored]
        kept = [(entry, marking) for entry, marking in marked if not marking.is_dropped]
        if not kept:
            raise Refusal(f"Every scored item of {form} has been dropped.")
        revisions = [entry.revision for entry, _ in kept]
        frozen, (then, own) = _by_code(load_frozen(form)), _as_last_calibrated(form, revisions)
        known = _by_code(load_current_for(revisions)) | then | frozen | (own if post_equated else {})
        found = [known[revision.item.code] for revision in revisions if revision.item.code in known]
        return cls(
            form,
            [marking for _, marking in kept],
            [entry.content_path[0] if entry.content_path else "" for entry, _ in kept],
            Parameters(irt.Items(item for item, _ in found), [pk for _, pk in found]),
            [code for code in frozen if code in own and own[code][0].values != frozen[code][0].values],
        )

    @cached_property
    def codes(self) -> list[str]:
        return [marking.revision.item.code for marking in self.markings]

    @property
    def is_calibrated(self) -> bool:
        return len(self.parameters.items) == len(self.codes)

    @cached_property
    def items(self) -> irt.Items:
        """Every scored item's parameters, or a refusal."""
        if not self.is_calibrated:
            missing = [code for code in self.codes if code not in self.parameters.items]
            raise Refusal(
                f"These scored items of {self.form} have no approved parameters: {name_some(missing)}. "
                "Approve parameters for them, or drop them with a scoring rule."
            )
        declared = zip(self.parameters.items, (marking.revision.max_score for marking in self.markings), strict=True)
        if unlike := [item.code for item, top in declared if top and max(item.category_scores) != top]:
            raise Refusal(f"The parameters of {name_some(unlike)} do not have the item's own range of scores.")
        return self.parameters.items

    def scores(self, responses: Responses) -> FormScores:
        columns = {column.code: column for column in responses.columns}
        maxima = np.ones(len(self.codes), dtype=int)
        place = dict.fromkeys(columns, -1)
        for position, (code, marking) in enumerate(zip(self.codes, self.markings, strict=True)):
            column = columns.get(code)
            if column and column.revision.lineage != marking.revision.lineage:
                raise Refusal(f"The sittings hold a version of {code} that differs in substance from {self.form}'s.")
            maxima[position] = column.max_score if column else marking.revision.max_score or 1
            if code in self.parameters.items:
                maxima[position] = max(self.parameters.items[code].category_scores)
            place[code] = position

        given = responses.presented
        positions, rows = np.array([place[code] for code in columns], dtype=np.int32)[given.items], given.candidates()
        counts = (positions >= 0) & ~responses.not_reached
        matrix = np.zeros((given.candidate_count, len(self.codes)), dtype=np.int8)
        matrix[rows[counts], positions[counts]] = given.values[counts]
        sat = np.bincount(rows[counts], minlength=given.candidate_count) > 0
        credited = np.array([marking.credits_all for marking in self.markings])
        matrix[:, credited] = maxima[credited]
        if beyond := [self.codes[position] for position in np.flatnonzero(matrix.max(axis=0) > maxima)]:
            raise Refusal(f"Some scores on {name_some(beyond)} are higher than the parameters allow for.")
        return FormScores(matrix, maxima, sat)

    def table_under(self, standard: PassingStandard | None) -> ConversionTable | None:
        """The newest table made for this standard. A form that has tables is never scored without one."""
        tables = self.form.conversion_tables.select_related("run").order_by("number")
        table = tables.filter(standard=standard).last()
        if table is None and tables.exists():
            wanted = f"the passing standard {standard}" if standard else "a date with no passing standard"
            raise Refusal(f"{self.form} has no conversion table for {wanted}. Equate it again and approve the result.")
        if table and not self.fits(table):
            raise Refusal(f"Scoring rules have changed the items that count since {table} was made. Equate it again.")
        return table

    def fits(self, table: ConversionTable) -> bool:
        return table.run.result["items"] == self.codes


def _by_code(parameters: Parameters) -> Versions:
    return {item.code: (item, pk) for item, pk in zip(parameters.items, parameters.version_ids, strict=True)}


def _as_last_calibrated(form: Form, revisions: list[Revision]) -> tuple[Versions, Versions]:
    """The versions in force once the form's own sittings were last calibrated, and those of them that came from it.

    Later calibrations of other forms then cannot move this one's scores.
    """
    approved = ParameterVersion.objects.filter(
        revision__in=revisions, status__in=[ParameterStatus.CURRENT, ParameterStatus.SUPERSEDED]
    )
    own = approved.filter(run__in=Run.objects.filter(administrations__form=form).exclude(approved_at=None))
    if (latest := own.aggregate(at=Max("run__approved_at"))["at"]) is None:
        return {}, {}
    history = approved.filter(run__approved_at__lte=latest).order_by("run__approved_at")
    in_force = dict(history.values_list("revision", "pk")).values()
    then, from_own = (_by_code(load_versions(versions.filter(pk__in=in_force))) for versions in (approved, own))
    return then, from_own
