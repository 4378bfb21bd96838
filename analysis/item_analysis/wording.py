"""Words and tones that the reports and pages share."""

from collections.abc import Sequence

from itembank.item_types import ITEM_TYPES
from itembank.item_types.marking import Marking, rules_in_force
from itembank.models import Revision
from itembank.reports.description import Tone

# The kinds of finding that put scores or fairness in doubt.
SERIOUS_KINDS = ("key", "negative-discrimination", "large-dif", "misfit")


def key_text(marking: Marking) -> str:
    if marking.rule and not marking.rule.keys:
        return marking.rule.get_remedy_display()
    return " or ".join(map(ITEM_TYPES[marking.revision.item_type].write_key, marking.keys))


def key_in_force(revision: Revision) -> str:
    return key_text(Marking(revision, rules_in_force(revision.item.bank).get(revision.lineage)))


def flag_tone(kinds: Sequence[str]) -> Tone:
    return "bad" if set(kinds) & set(SERIOUS_KINDS) else "caution" if kinds else "neutral"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
