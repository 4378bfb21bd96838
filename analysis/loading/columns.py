"""Which revisions count as one item in an analysis."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from analysis.loading.parameters import load_current_for
from itembank.errors import Refusal, name_some
from itembank.item_types.marking import Marking, RawAnswer, rules_in_force
from itembank.models import Bank, Revision


@dataclass(frozen=True)
class Column:
    """One item in substance: the responses to all its editorial revisions, under the newest that was given."""

    code: str
    marking: Marking
    # As the item or its parameters declare it; failing that, the highest score given.
    max_score: int
    # False where only scores arrived, so that there are no options to analyse and no key to correct.
    has_responses: bool

    @property
    def revision(self) -> Revision:
        return self.marking.revision


def item_columns(bank: Bank, given: Sequence[tuple[Revision, RawAnswer]]) -> list[Column]:
    """The columns for these distinct answers, in the order in which their items entered the bank."""
    newest: dict[int, Revision] = {}
    highest: dict[int, int] = defaultdict(lambda: 1)
    changed, responded = set(), set()
    for revision, answer in given:
        seen = newest.setdefault(revision.item_id, revision)
        if seen.generation != revision.generation:
            changed.add(revision.item.code)
        if seen.number < revision.number:
            newest[revision.item_id] = revision
        if isinstance(answer, int):
            highest[revision.item_id] = max(highest[revision.item_id], answer)
        elif answer:
            responded.add(revision.item_id)
    if changed:
        raise Refusal(
            f"These sittings hold versions of {name_some(sorted(changed))} that differ in substance, and cannot be "
            "treated as one item. Analyse the sittings before and after the change separately."
        )

    revisions = [newest[item_id] for item_id in sorted(newest)]
    undeclared = load_current_for(revision for revision in revisions if revision.max_score is None)
    calibrated = {item.code: int(max(item.category_scores)) for item in undeclared.items}
    rules = rules_in_force(bank)
    return [
        Column(
            revision.item.code,
            Marking(revision, rules.get(revision.lineage)),
            revision.max_score or max(calibrated.get(revision.item.code, 1), highest[revision.item_id]),
            revision.item_id in responded,
        )
        for revision in revisions
    ]
