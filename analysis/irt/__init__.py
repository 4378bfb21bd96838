"""Item response theory: arrays in, named results out, and no database.

Names load on first use, so that pages and rules can import the light modules without numba or SciPy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
