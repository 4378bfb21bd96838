"""Responses with known faults: wrong keys, and items that are harder for one group."""

from dataclasses import dataclass, replace

import numpy as np

from analysis import irt
from analysis.irt.arrays import Flags, Floats, Integers
from benchmarks.simulated import draw_items, draw_scores
from cat.engine.pool import Pool
from cat.engine.rules import Rules
from cat.engine.simulation import simulate

OPTIONS = 4
FOCAL_SHARE, FOCAL_MEAN = 0.3, -0.5
# The size of planted DIF, in logits: a delta of 2.
DIF_LOGITS = 2 / 2.35


@dataclass(frozen=True)
class Planted:
    """Option 1 is always right, but `miskeyed` items are scored by option 2. `known` are the approved parameters."""

    codes: list[str]
    scores: Integers
    choices: Integers | None
    groups: np.ndarray
    scored: Flags
    miskeyed: list[str]
    biased: list[str]
    known: irt.Items | None = None

    def analyse(self, *, purify: bool = False) -> irt.ItemAnalysis:
        return irt.analyse_items(
            self.scores,
            codes=self.codes,
            scored=self.scored,
            choices=self.choices,
            items=self.known,
            model="pcm" if self.known and self.known[0].model == "rasch" else "gpcm",
            adaptive=self.known is not None,
            groups=self.groups,
            reference="reference",
            purify=purify,
        )


def fixed_form(
    rng: np.random.Generator, candidates: int, length: int, model: str = "2pl", *, faults: int = 2, booklets: int = 1
) -> Planted:
    """With several booklets, each candidate takes two neighbouring blocks of the items."""
    groups, theta = _candidates(rng, candidates)
    planted = _answer(rng, draw_items(rng, length, model), groups, theta, faults)
    if booklets > 1:
        skipped = (np.arange(length) - rng.integers(booklets, size=(candidates, 1))) % booklets > 1
        for matrix in filter(lambda each: each is not None, (planted.scores, planted.choices)):
            np.putmask(matrix, skipped, -1)  # type: ignore[arg-type]
    return planted


def adaptive(rng: np.random.Generator, candidates: int, model: str, *, faults: int = 2) -> Planted:
    """Tests of 20 to 80 items that stop on confidence, each with 8 of 24 pretest items. The faults are in those."""
    rules = {"cut": 0.0, "min_items": 20, "max_items": 80, "randomesque": 5, "stop": {"rule": "confidence", "z": 1.65}}
    pool = Pool(draw_items(rng, 200, model), Rules.from_mapping(rules))
    groups, theta = _candidates(rng, candidates)
    tests = simulate(pool, theta, seed=int(rng.integers(2**31)), paths=True).tests
    scores, given = np.full((candidates, len(pool.items)), -1, dtype=np.int8), tests.items >= 0
    scores[np.nonzero(given)[0], tests.items[given]] = tests.scores[given]
    pretest = _answer(rng, draw_items(rng, 24, model, prefix="P"), groups, theta, faults, seen=8)
    assert pretest.choices is not None
    return replace(
        pretest,
        codes=[*pool.items.codes, *pretest.codes],
        scores=np.hstack([scores, pretest.scores]),
        choices=np.hstack([_choices(rng, scores), pretest.choices]),
        scored=np.arange(len(pool.items) + len(pretest.codes)) < len(pool.items),
        known=pool.items,
    )


def _candidates(rng: np.random.Generator, count: int) -> tuple[np.ndarray, Floats]:
    focal = rng.random(count) < FOCAL_SHARE
    return np.where(focal, "focal", "reference"), rng.normal(FOCAL_MEAN * focal)


def _answer(
    rng: np.random.Generator, items: irt.Items, groups: np.ndarray, theta: Floats, faults: int, seen: int | None = None
) -> Planted:
    codes, scores = list(items.codes), draw_scores(rng, items, theta, seen)
    for column in range(faults):
        rows = (groups == "focal") & (scores[:, column] >= 0)
        harder = items.select([column]).rescaled(1, DIF_LOGITS / items.a[column])
        scores[rows, column] = draw_scores(rng, harder, theta[rows])[:, 0]
    choices, miskeyed = None, slice(faults, 2 * faults if scores.max() == 1 else faults)
    if scores.max() == 1:
        choices = _choices(rng, scores)
        scores[:, miskeyed] = np.where(choices[:, miskeyed] < 0, -1, choices[:, miskeyed] == 2)
    return Planted(codes, scores, choices, groups, np.ones(len(codes), dtype=bool), codes[miskeyed], codes[:faults])


def _choices(rng: np.random.Generator, scores: Integers) -> Integers:
    return np.where(scores == 0, rng.integers(2, OPTIONS + 1, scores.shape, dtype=np.int8), scores)
