"""What an imported record makes of an item's latest revision."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from itembank.actions.bulk import rows_in
from itembank.actions.item_lookup import current_parameters, highest_score
from itembank.errors import Problem, Refusal
from itembank.exchange.records import MAX_SCORE, ItemRecord
from itembank.item_types import ITEM_TYPES
from itembank.item_types.choice import MultipleResponse, SingleChoice
from itembank.item_types.score_only import ScoreOnly
from itembank.models import Bank, Item, ParameterVersion, Revision, Sitting, SittingStatus

_WORDING = ("item_type", "stem", "options", "key", "max_score", "rationale")


@dataclass
class Plan:
    """Unsaved revisions, with the parameters that they inherit and the codes of the items that lose theirs."""

    revisions: list[Revision] = field(default_factory=list)
    inherited: list[tuple[ParameterVersion, Revision]] = field(default_factory=list)
    lose_parameters: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def plan_revisions(bank: Bank, pairs: Sequence[tuple[ItemRecord, Item]], *, editorial: bool) -> Plan:
    plan = Plan()
    parameters = current_parameters(item.latest for _, item in pairs if item.latest)
    newly_limited = []
    for record, item in pairs:
        old = item.latest or Revision(number=0)
        new, faults = _revise(record, item, old)
        plan.problems += [Problem(reason, record.row, column, value) for column, value, reason in faults]
        if faults or (old.pk and all(getattr(old, name) == getattr(new, name) for name in _WORDING)):
            continue
        plan.revisions.append(new)
        version = parameters.get(old.pk)
        if not editorial and _changes_substance(old, new):
            new.generation += 1
            plan.lose_parameters += [record.code] if version else []
            continue
        if version:
            plan.inherited.append((version, new))
            if new.max_score not in (None, highest := highest_score(version.values)):
                plan.problems.append(_wrong_maximum(record, new, f"its parameters are for scores up to {highest}"))
        elif old.pk and new.max_score != old.max_score:
            newly_limited.append((record, new))
    plan.problems += _scores_already_above(bank, newly_limited)
    return plan


def _revise(record: ItemRecord, item: Item, old: Revision) -> tuple[Revision, list[tuple[str, str, str]]]:
    """The next revision, and the column, value and reason of each fault."""
    new = Revision(
        item=item,
        number=old.number + 1,
        generation=old.generation,
        stem=record.stem or old.stem,
        options=_options(record, old),
        rationale=record.rationale or old.rationale,
        max_score=old.max_score if record.max_score is None else record.max_score,
    )
    key = record.key or (ITEM_TYPES[old.item_type].write_key(old.key) if old.key else "")
    faults = []
    if key:
        try:
            several = len(MultipleResponse().read_key(new, key)["correct"]) > 1
            is_multiple = several or old.item_type == MultipleResponse.name
            new.item_type = record.item_type or (MultipleResponse if is_multiple else SingleChoice).name
            new.key = ITEM_TYPES[new.item_type].read_key(new, key)
        except Refusal as refusal:
            faults.append(("key", key, refusal.message))
        if record.max_score not in (None, 1):
            faults.append(("max_score", str(record.max_score), "an item with a key scores 0 or 1"))
        new.max_score = 1
    elif any(record.options) or record.item_type not in ("", ScoreOnly.name):
        faults.append(("key", "", "an item with options needs a key"))
    if new.max_score is not None and not 1 <= new.max_score <= MAX_SCORE:
        faults.append(("max_score", str(new.max_score), f"must be from 1 to {MAX_SCORE}"))
    if any(record.options) and not new.stem:
        faults.append(("stem", "", "an item whose options have text needs a stem"))
    if (new.stem and key and not any(_texts(new))) or len(new.options) == 1:
        faults.append(("option_b", "", "an item with a stem and a key needs the text of at least two options"))
    return new, faults


def _options(record: ItemRecord, old: Revision) -> list[dict[str, str]]:
    by_id = sorted(old.options, key=lambda option: option["id"])
    only_counted = not any(record.options) and len(record.options) in (0, len(old.options))
    if only_counted or list(record.options) == [option["text"] for option in by_id]:
        return old.options
    return record.lettered_options


def _texts(revision: Revision) -> list[str]:
    return [option["text"] for option in revision.options if option["text"]]


def _changes_substance(old: Revision, new: Revision) -> bool:
    """Saying for the first time what an item has always been is no change."""

    def substance(revision: Revision) -> tuple[object, ...]:
        marking = revision.key and (revision.item_type, revision.key)
        return revision.stem, len(revision.options), _texts(revision), marking, revision.max_score

    return any(before and before != after for before, after in zip(substance(old), substance(new), strict=True))


def _wrong_maximum(record: ItemRecord, new: Revision, cause: str) -> Problem:
    column, value = ("key", record.key) if record.key else ("max_score", str(new.max_score))
    return Problem(f"this gives the item a highest score of {new.max_score}, but {cause}", record.row, column, value)


def _scores_already_above(bank: Bank, limited: Sequence[tuple[ItemRecord, Revision]]) -> Iterator[Problem]:
    if not limited:
        return
    sittings = Sitting.objects.filter(administration__bank=bank).exclude(status=SittingStatus.VOIDED)
    given: set[tuple[int, object]] = set()
    for revisions, answers in sittings.values_list("revisions", "answers").iterator():
        given.update(zip(revisions, answers, strict=False))
    scores = sorted((score, pk) for pk, score in given if isinstance(score, int) and score > 1)
    answered = rows_in(Revision.objects.only("item", "generation"), "pk", {pk for _, pk in scores})
    lineages = {revision.pk: revision.lineage for revision in answered}
    stored = {lineages[pk]: score for score, pk in scores}
    for record, new in limited:
        if (highest := stored.get(new.lineage, 0)) > (new.max_score or MAX_SCORE):
            yield _wrong_maximum(record, new, f"a candidate has already scored {highest}")
