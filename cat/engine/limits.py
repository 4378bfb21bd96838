"""What a pool and a study can take."""

from collections.abc import Collection

from analysis.irt.item import Item
from itembank.errors import Refusal, name_some

MAX_ITEMS = 50_000
MAX_SLOPE = 25.0
MAX_POOLS = 40
MAX_CONDITIONS = 200
MAX_REPLICATIONS = 1_000_000
# Unless the number is fixed, a study doubles its replications from the first of these up to the last.
FIRST_REPLICATIONS, LAST_REPLICATIONS = 1000, 64_000
# A shadow test calls the solver for every item, so that many would take days.
SHADOW_REPLICATIONS, MAX_SHADOW_REPLICATIONS = 4, 1000
# In each band of ability and each round of the search for exposure parameters.
SIMULEES, SHADOW_SIMULEES, MAX_SIMULEES = 10_000, 100, 100_000


def is_suited(item: Item) -> bool:
    return item.model != "nominal" and abs(item.values["a"]) <= MAX_SLOPE


def check_items(items: Collection[Item]) -> None:
    if not 0 < len(items) <= MAX_ITEMS:
        raise Refusal(f"A pool needs between 1 and {MAX_ITEMS:,} items, not {len(items):,}.")
    if others := [item.code for item in items if item.model == "nominal"]:
        raise Refusal(f"Adaptive pools take no nominal items, and these are: {name_some(others)}.")
    if steep := [item.code for item in items if not is_suited(item)]:
        raise Refusal(f"Adaptive pools take slopes up to {MAX_SLOPE:g}. These are steeper: {name_some(steep)}.")
