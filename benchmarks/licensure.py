"""Rules and generated pools like those of Test A in CASMA Report 39."""

from collections.abc import Sequence

import numpy as np

from analysis import irt
from cat import engine

SHARES = dict(zip("ABCDEFGH", [0.2, 0.12, 0.09, 0.09, 0.09, 0.15, 0.12, 0.14], strict=True))
RULES = engine.Rules.from_mapping(
    {
        "cut": -0.11,
        "min_items": 60,
        "max_items": 250,
        "randomesque": 15,
        "stop": {"rule": "confidence", "z": 1.65},
        "population": {"mean": 0.4, "sd": 0.6},
        "content": SHARES,
    }
)


def generated_pool(
    seed: int | Sequence[int], size: int = 1500, *, hole: float = 0.0, rules: engine.Rules = RULES
) -> engine.Pool:
    """Rasch items with b about N(-0.2, 1), of which none is within `hole` of the cut."""
    rng = np.random.default_rng(seed)
    drawn = rng.normal(-0.2, 1, 20 * size)
    kept = drawn[np.abs(drawn - rules.cut) >= hole][:size].tolist()
    items = irt.Items(irt.Item(f"I{n:04}", "rasch", {"a": 1.0, "b": b, "c": 0.0}) for n, b in enumerate(kept))
    return engine.Pool(items, rules, rng.choice(list(SHARES), size, p=list(SHARES.values())).tolist())
