"""Why an item was chosen, in words."""

from typing import Any

from cat.engine.pool import Pool
from cat.engine.state import CONSTRAINTS

RECORDED = "Taken from the sitting's record."
PRETEST = "A pretest item was due."


def names_of(gave_way: int) -> tuple[str, ...]:
    return tuple(name for bit, name in enumerate(CONSTRAINTS) if gave_way >> bit & 1)


def reason_for(pool: Pool, turn: Any) -> str:
    """`turn` is a record of the step's trail."""
    rules, item = pool.rules, turn["item"]
    if turn["continues_set"]:
        source = f"Went on with the stimulus {pool.catalogue.attribute('stimulus').labels[item]}"
    elif rules.shadow:
        source = "From the shadow test"
    elif "content share" in names_of(turn["gave_way"]):
        source = f"{pool.content[item]} stepped in for the area that was due"
    else:
        source = f"{pool.content[item]} was furthest below its share" if rules.content else "From the free items"
    merit = rules.selection.merit
    if turn["choices"] == 1:
        return f"{source}: the best for {merit}."
    return f"{source}: number {turn['rank'] + 1}, drawn from the best {turn['choices']} for {merit}."
