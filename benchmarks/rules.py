"""The speed of each adaptive rule. Run `python -m benchmarks.rules`.

Each row changes one thing in a test of 30 items, scored by EAP and chosen for information, from 500 2PL items.
"""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.simulated import draw_items
from cat import engine

SIZE, SECONDS_FOR_A_RUN = 500, 0.7
BASE = engine.Rules(cut=0, max_items=30, estimator="eap")
COUNTS = [
    {"constraint": "Levels", "attribute": "level", "min": 8, "max": 12},
    {"constraint": "Formats", "attribute": "format", "min": 4, "max": 8},
]
STOPS = [{"rule": "se", "se": 0.01}, {"rule": "confidence"}, {"rule": "sprt"}, {"rule": "glr"}]
SELECTIONS = [{"rule": rule} for rule in ("cut", "posterior", "kullback-leibler", "stratified")]


def make_pool(model: str = "2pl", *, sets: bool = False, enemies: bool = False, **changes: Any) -> engine.Pool:
    items = draw_items(np.random.default_rng(0), SIZE, model)
    rows = [
        {"item": code, "level": n % 3, "format": n % 5, "stimulus": f"S{n // 5}" * (sets and n < SIZE // 2)}
        for n, code in enumerate(items.codes)
    ]
    pairs = zip(items.codes[::2], items.codes[1::2], strict=True) if enemies else ()
    return engine.Pool(items, BASE.changed(**changes), list("abcd") * (SIZE // 4), attributes=rows, enemies=pairs)


def cases() -> Iterator[tuple[str, engine.Pool]]:
    yield "As described", make_pool()
    for model in ("rasch", "3pl", "pcm", "gpcm", "grm"):
        yield f"Model: {model}", make_pool(model)
    for estimator in ("owen-ml", "map", "ml", "wle"):
        yield f"Estimator: {estimator}", make_pool(estimator=estimator)
    yield "Estimator: wle, with 3PL items", make_pool("3pl", estimator="wle")
    for selection in [*SELECTIONS, {"rule": "probability", "target": 0.7}]:
        yield f"Selection: {selection['rule']}", make_pool(selection=selection)
    yield "Content shares", make_pool(content=dict.fromkeys("abcd", 0.25))
    yield "Counts on two classifications", make_pool(constraints=COUNTS)
    yield "Enemies", make_pool(enemies=True)
    yield "Stimulus sets", make_pool(sets=True)
    yield "Randomesque of 15", make_pool(randomesque=15)
    for name, bands in (("overall", []), ("in five bands", [-1.5, -0.5, 0.5, 1.5])):
        pool = make_pool(exposure={"max_rate": 0.2, "bands": bands})
        yield f"Sympson-Hetter, {name}", pool.admitting(engine.find_admission(pool).admission)
    for stop in STOPS:
        yield f"Stop: {stop['rule']}", make_pool(stop=stop, min_items=10)
    yield "Three cuts, by sprt", make_pool(stop={"rule": "sprt"}, min_items=10, other_cuts=[-1.0, 1.0])
    yield "Shadow tests, with those counts", make_pool(constraints=COUNTS, shadow=True)


def measure(pool: engine.Pool) -> tuple[float, float]:
    """Tests a second, and their mean length."""
    engine.simulate(pool, [0.0])
    count = 2 if pool.rules.shadow else 8000
    while True:
        start = time.perf_counter()
        lengths = engine.simulate(pool, np.linspace(-3, 3, count)).tests.length
        if (seconds := time.perf_counter() - start) > SECONDS_FOR_A_RUN:
            return count / seconds, lengths.mean()
        count *= 3


def main() -> None:
    print("| Rule | Tests a second | Mean length |\n|---|---|---|")
    for title, pool in cases():
        rate, length = measure(pool)
        print(f"| {title} | {float(f'{rate:.2g}'):,.0f} | {length:.0f} |", flush=True)


if __name__ == "__main__":
    main()
