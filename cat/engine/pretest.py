"""Which unscored item a sitting is given next."""

from collections.abc import Callable, Sequence

import numpy as np

from cat.engine.draws import PRETEST, uniform


def next_pretest(
    codes: Sequence[str], slots: int, turn: int, key: np.uint64, is_free: Callable[[str], bool]
) -> str | None:
    """Sittings take `slots` items each, in turn round the list, so that no item is given twice before all are once.

    A sitting's own come in a random order. Where one cannot be given, the next in the list steps in.
    """
    first = turn * slots
    own = sorted(range(min(slots, len(codes))), key=lambda slot: uniform(key, PRETEST, slot))
    in_order = (codes[(first + slot) % len(codes)] for part in (own, range(slots, len(codes))) for slot in part)
    return next(filter(is_free, in_order), None)
