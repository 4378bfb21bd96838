"""Adaptive testing without a database: rules, the one compiled step, simulation and pool comparability.

Names load on first use, so that `Rules` can be imported without numba or SciPy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
