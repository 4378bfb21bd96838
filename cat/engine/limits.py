"""What a pool and a study can take."""

from collections.abc import Collection

from analysis.irt.item import BINARY_MODELS, Item
from itembank.errors import Refusal, name_some

MAX_ITEMS = 50_000
MAX_SLOPE = 25.0
MAX_POOLS = 40
MAX_REPLICATIONS = 1_000_000
# Unless the number is fixed, a study doubles its replications from the first of these up to the last.
FIRST_REPLICATIONS, LAST_REPLICATIONS = 1000, 64_000


def check_items(items: Collection[Item]) -> None:
    if not 0 < len(items) <= MAX_ITEMS:
        raise Refusal(f"A pool needs between 1 and {MAX_ITEMS:,} items, not {len(items):,}.")
    if others := [item.code for item in items if item.model not in BINARY_MODELS]:
        raise Refusal(f"Adaptive pools take Rasch, 2PL and 3PL items. These have other models: {name_some(others)}.")
    if steep := [item.code for item in items if abs(item.values["a"]) > MAX_SLOPE]:
        raise Refusal(f"Adaptive pools take slopes up to {MAX_SLOPE:g}. These are steeper: {name_some(steep)}.")
