"""Rules and generated pools like those of CASMA Report 39's Test A."""

import numpy as np

from cat import engine
from tests.factories import binary_items

SHARES = dict(zip("ABCDEFGH", [0.2, 0.12, 0.09, 0.09, 0.09, 0.15, 0.12, 0.14], strict=True))
RULES = engine.Rules(
    cut=-0.11,
    min_items=60,
    max_items=250,
    randomesque=15,
    stop={"rule": "confidence", "z": 1.65},
    population={"mean": 0.4, "sd": 0.6},
    content=SHARES,
)


def generated_pool(seed, size=1500, *, hole=0.0, rules=RULES):
    """Rasch items with b about N(-0.2, 1), of which none is within `hole` of the cut."""
    rng = np.random.default_rng(seed)
    b = rng.normal(-0.2, 1, 20 * size)
    content = rng.choice(list(SHARES), size, p=list(SHARES.values()))
    return engine.Pool(binary_items(b[np.abs(b - rules.cut) >= hole][:size]), rules, content.tolist())
