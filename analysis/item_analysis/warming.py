import numpy as np

from analysis import irt


def warm() -> None:
    rng = np.random.default_rng(0)
    irt.analyse_items(rng.normal(size=(100, 1)) + rng.logistic(size=(100, 5)) > 0)
