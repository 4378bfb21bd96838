import numpy as np

from analysis import irt


def warm() -> None:
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(200, 1)) + rng.logistic(size=(200, 6)) > 0
    irt.estimate_abilities(scores, irt.calibrate(scores).items)
