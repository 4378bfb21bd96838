"""Calibration beside the Python peers. Run `python -m benchmarks.calibration [ROW ...]` with the benchmark extra.

Every program is timed warm under its default settings, and every log-likelihood comes from the same plain code.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from analysis import irt
from analysis.irt.arrays import Floats, Integers
from benchmarks.simulated import draw_items, draw_scores, marginal_log_likelihood

Program = Callable[[Integers, str], irt.Items]
REPEATS, SECONDS_FOR_REPEATS = 5, 4.0


@dataclass(frozen=True)
class Row:
    title: str
    model: str
    candidates: int
    items: int
    seen: int | None = None


ROWS = {
    "dense": Row("2PL, 50,000 x 100", "2pl", 50_000, 100),
    "sparse": Row("2PL, 50,000 x 1,000, 60 seen each", "2pl", 50_000, 1000, 60),
    "3pl": Row("3PL, 20,000 x 60", "3pl", 20_000, 60),
    "gpcm": Row("GPCM, 20,000 x 40, four categories", "gpcm", 20_000, 40),
}


def as_items(model: str, columns: dict[str, Floats]) -> irt.Items:
    rows = np.column_stack(list(columns.values())).tolist()
    return irt.Items(
        irt.Item(str(number), model, dict(zip(columns, row, strict=True))) for number, row in enumerate(rows)
    )


def fit_mirt(scores: Integers, model: str) -> irt.Items:
    import mirt

    fitted = mirt.fit_mirt(scores, model.upper(), compute_standard_errors=False).model.parameters
    columns = {"a": fitted["discrimination"]}
    if model == "gpcm":
        return as_items(model, columns | {f"b{k}": steps for k, steps in enumerate(fitted["steps"].T, 1)})
    return as_items(model, columns | {"b": fitted["difficulty"], "c": fitted.get("guessing", 0 * columns["a"])})


def fit_theta(scores: Integers, model: str) -> irt.Items:
    import theta

    fitted = theta.fit(scores, model.upper())
    return as_items(model, {"a": fitted.a, "b": fitted.b, "c": fitted.c})


def contenders(model: str, scores: Integers) -> dict[str, tuple[Program, np.ndarray]]:
    """Each installed program that has the model, with the scores in the form that it takes."""
    programs: dict[str, tuple[Program, np.ndarray]] = {
        "Itembank": (lambda scores, model: irt.calibrate(scores, model, standard_errors=False).items, scores),
        "Itembank, with standard errors": (lambda scores, model: irt.calibrate(scores, model).items, scores),
    }
    if find_spec("mirt"):
        programs["mirt"] = fit_mirt, scores.astype(int)
    if find_spec("theta") and model != "gpcm":
        programs["theta-irt"] = fit_theta, np.where(scores < 0, np.nan, scores)
    return programs


def best_time(program: Program, scores: np.ndarray, model: str) -> tuple[float, irt.Items]:
    """The best of at least two runs, so that compilation never counts."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < REPEATS and sum(times) < SECONDS_FOR_REPEATS):
        start = time.perf_counter()
        items = program(scores, model)
        times.append(time.perf_counter() - start)
    return min(times), items


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; by default all")
    parser.add_argument("--skip", action="append", default=[], choices=["mirt", "theta-irt"], help="leave a peer out")
    options = parser.parse_args()
    if set(options.rows) - set(ROWS):
        parser.error(f"the rows are {', '.join(ROWS)}")
    print("| Work | Program | Seconds | Times Itembank's | Log-likelihood |\n|---|---|--:|--:|--:|")
    for row in (ROWS[name] for name in options.rows or ROWS):
        rng = np.random.default_rng(1)
        scores = draw_scores(rng, draw_items(rng, row.items, row.model), rng.normal(size=row.candidates), row.seen)
        ours = None
        for name, (program, given) in contenders(row.model, scores).items():
            if name not in options.skip:
                seconds, items = best_time(program, given, row.model)
                ours = ours or seconds
                fit = marginal_log_likelihood(items, scores)
                print(f"| {row.title} | {name} | {seconds:.3f} | {seconds / ours:.1f} | {fit:,.2f} |", flush=True)


if __name__ == "__main__":
    main()
