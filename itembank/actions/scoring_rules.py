from collections.abc import Sequence

from django.db import transaction

from itembank.actors import Actor, Permission
from itembank.errors import Refusal
from itembank.item_types import ITEM_TYPES
from itembank.item_types.marking import Marking, rules_in_force
from itembank.models import Remedy, Revision, ScoringRule


@transaction.atomic
def correct_key(
    actor: Actor, revision: Revision, remedy: Remedy, *, keys: Sequence[str] = (), reason: str
) -> ScoringRule:
    """Record a correction, which every later reading of the raw answers applies. `keys` are as typed, such as "C"."""
    bank = revision.item.bank
    actor.require(Permission.APPROVE, bank)
    if not reason.strip():
        raise Refusal("Give a reason for correcting the key.")
    item_type = ITEM_TYPES[revision.item_type]
    try:
        new_keys = [item_type.read_key(revision, text) for text in keys]
    except Refusal as refusal:
        raise Refusal(f"{' or '.join(keys)} cannot be the key of {revision.item}: {refusal}.") from None
    for text, key in zip(keys, new_keys, strict=True):
        highest = item_type.max_score(Revision(key=key))
        if revision.max_score not in (None, highest):
            raise Refusal(f"The key {text} scores up to {highest}, but {revision.item} is out of {revision.max_score}.")
    fits, needs = {
        Remedy.REKEY: (len(keys) == 1, "one key"),
        Remedy.SEVERAL_KEYS: (len(keys) > 1, "two keys or more"),
    }.get(remedy, (not keys, "no key"))
    if not fits:
        raise Refusal(f"The remedy {remedy} takes {needs}.")

    old_keys = Marking(revision, rules_in_force(bank).get(revision.lineage)).keys
    rule = revision.scoring_rules.create(remedy=remedy, keys=new_keys, reason=reason, made_by=actor.name)
    after = {"remedy": remedy, "keys": new_keys}
    actor.record(bank, "correct key", revision.item, before={"keys": old_keys}, after=after, reason=reason)
    return rule
