"""Random draws that depend only on seed, examinee, position and purpose, so that work can be split anywhere."""

import numpy as np

from analysis.irt.compiled import kernel
from itembank.errors import Refusal

# Each purpose has a stream of its own, so that adding one never moves the draws of another.
RANK, TWIN, ANSWER, ADMISSION, LEAK, PRETEST = range(6)

_INCREMENT = np.uint64(0x9E3779B97F4A7C15)


def checked_key(number: int, name: str) -> np.uint64:
    if not 0 <= number < 2**64:
        raise Refusal(f"The {name} must be a whole number from 0 to 2^64 - 1, not {number}.")
    return np.uint64(number)


@kernel(forceinline=True)
def _split_mix(key: np.uint64, counter: np.uint64) -> np.uint64:
    """Output number `counter` of the SplitMix64 generator that starts at `key`."""
    bits = key + (counter + np.uint64(1)) * _INCREMENT
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel(forceinline=True)
def examinee_key(seed: np.uint64, examinee: np.uint64) -> np.uint64:
    return _split_mix(_split_mix(seed, np.uint64(0)), examinee)


@kernel(forceinline=True)
def uniform(key: np.uint64, stream: int, position: int) -> float:
    """A draw from [0, 1)."""
    return float(np.int64(_split_mix(key, np.uint64((stream << 32) + position)) >> np.uint64(11))) * 2.0**-53
