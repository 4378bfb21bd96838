"""How often a calibration's 95% intervals hold the true parameters. Run `python -m benchmarks.intervals`."""

from collections.abc import Callable
from functools import partial

import numpy as np

from analysis import irt
from analysis.irt.arrays import Floats
from analysis.irt.item import MODELS
from benchmarks.simulated import draw_items, draw_scores
from cat.engine.pool import Pool
from cat.engine.rules import Rules
from cat.engine.simulation import simulate

Study = Callable[[np.random.Generator], tuple[irt.Items, irt.Calibration]]
REPLICATIONS = 100


def fixed_form(
    rng: np.random.Generator, model: str, candidates: int = 2000, length: int = 30, seen: int | None = None
) -> tuple[irt.Items, irt.Calibration]:
    truth = draw_items(rng, length, model)
    scores = draw_scores(rng, truth, rng.normal(size=candidates), seen)
    keys = [3] * length if model == "nominal" else None
    return truth, irt.calibrate(scores, model, codes=truth.codes, keys=keys)


def chain(rng: np.random.Generator, model: str = "2pl") -> tuple[irt.Items, irt.Calibration]:
    """Five unequal groups of rising ability, each sharing five items with the next. Only the first has anchors."""
    sizes, means, sds = (2000, 600, 1500, 400, 1000), (0.2, 0.6, 1.0, 1.4, 1.8), (1.0, 0.8, 1.2, 0.9, 1.1)
    forms = [draw_items(rng, 25, model, prefix=f"G{group}-", centre=mean) for group, mean in enumerate(means, 1)]
    truth = irt.Items(item for form in forms for item in form)
    groups = np.repeat(np.arange(5), sizes)
    scores = draw_scores(rng, truth, rng.normal(np.take(means, groups), np.take(sds, groups)))
    position = np.arange(len(truth)) - 25 * groups[:, None]
    scores[(position < -5) | (position >= 25)] = -1
    return truth, irt.calibrate(scores, model, codes=truth.codes, groups=groups + 1, anchors=truth.select(range(20)))


def seeded_pretest(rng: np.random.Generator, model: str, candidates: int = 3000) -> tuple[irt.Items, irt.Calibration]:
    """Adaptive tests of 20 to 80 items that stop on confidence, each with 8 of 40 pretest items."""
    settings = {"cut": 0.0, "min_items": 20, "max_items": 80, "randomesque": 5}
    pool = Pool(draw_items(rng, 300, model), Rules.from_mapping(settings | {"stop": {"rule": "confidence", "z": 1.65}}))
    theta, pretest = rng.normal(0.4, 0.8, candidates), draw_items(rng, 40, model, prefix="P", centre=0.4)
    tests = simulate(pool, theta, seed=int(rng.integers(2**31)), paths=True).tests
    scored = np.full((candidates, len(pool.items)), -1, dtype=np.int8)
    given = tests.items >= 0
    scored[np.nonzero(given)[0], tests.items[given]] = tests.scores[given]
    anchors = pool.items.select(np.unique(tests.items[given]).tolist())
    scores = np.hstack([scored, draw_scores(rng, pretest, theta, seen=8)])
    return pretest, irt.calibrate(scores, model, codes=pool.items.codes + pretest.codes, anchors=anchors)


def standardised_errors(study: Study, replications: int) -> Floats:
    """(estimate - truth) / standard error, for every parameter that has a standard error."""
    errors = []
    for seed in range(replications):
        truth, fit = study(np.random.default_rng(seed))
        for item in fit.items.select(code for code in truth.codes if code in fit.items):
            errors += [(item.values[name] - truth[item.code].values[name]) / se for name, se in item.errors.items()]
    return np.array(errors)


def main() -> None:
    studies: dict[str, tuple[Study, int]] = {
        **{f"{model}, 2,000 x 30": (partial(fixed_form, model=model), REPLICATIONS) for model in MODELS},
        "2pl, 20,000 x 1,000, 50 seen each": (
            partial(fixed_form, model="2pl", candidates=20_000, length=1000, seen=50),
            5,
        ),
        "2pl, chain of five groups": (chain, REPLICATIONS),
        **{
            f"{model}, pretest items in adaptive tests": (partial(seeded_pretest, model=model), REPLICATIONS)
            for model in ("rasch", "2pl", "3pl")
        },
    }
    print("| Design | Replications | Intervals | Covered | Mean z |\n|---|--:|--:|--:|--:|")
    for name, (study, replications) in studies.items():
        z = standardised_errors(study, replications)
        print(
            f"| {name} | {replications} | {len(z):,} | {np.mean(np.abs(z) < 1.96):.1%} | {z.mean():.2f} |", flush=True
        )


if __name__ == "__main__":
    main()
