"""Names for the array types that the mathematics passes around."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]

# Receives the share of the work done, from 0 to 1, and a few words on the current step.
Progress = Callable[[float, str], None]
