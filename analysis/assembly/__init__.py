"""Blueprints, and the solvers that turn them into forms, pools and writing needs. There is no database here.

Names load on first use, so that pages can read a blueprint without numba or SciPy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
