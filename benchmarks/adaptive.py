"""Adaptive testing beside the Python peers. Run `python -m benchmarks.adaptive` with the benchmark extra.

Every program is timed warm, on the same items, with 20 tests at each of many abilities over -3..3. The peers run the
nearest rules that they have, without content balancing. catsim has no EAP. The error is the root mean square of
estimate less true ability.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from analysis.irt.arrays import Floats
from benchmarks.licensure import RULES, generated_pool
from benchmarks.simulated import draw_items
from cat import engine
from itembank.exchange.writing import csv_text

# Takes the true abilities, and returns the squared errors and the lengths.
Program = Callable[[engine.Pool, Floats], tuple[Floats, Floats]]
SECONDS_FOR_A_RUN = 1.5
AT_EACH_ABILITY = 20


def run_itembank(pool: engine.Pool, theta: Floats) -> tuple[Floats, Floats]:
    packed = engine.Pool(pool.items, pool.rules, pool.content)
    tests = engine.simulate(packed, theta).tests
    return (tests.theta - theta) ** 2, tests.length.astype(float)


def mirt_engine(pool: engine.Pool) -> Any:
    from mirt.cat import CATEngine, ClassificationStop, Randomesque
    from mirt.models import TwoParameterLogistic

    rules, model = pool.rules, TwoParameterLogistic(n_items=len(pool.items))
    model.set_parameters(discrimination=pool.items.a, difficulty=pool.items.b)
    model._is_fitted = True
    if rules.estimator == "eap":
        settings = {"scoring_method": "EAP", "se_threshold": 1e-6}
    else:
        stop, exposure = ClassificationStop(rules.cut), Randomesque(rules.randomesque, seed=0)
        settings = {"scoring_method": "ML", "stopping_rule": stop, "exposure_control": exposure}
        settings["min_items"] = rules.shortest
    return CATEngine(model, max_items=rules.max_items, seed=0, **settings)


def run_mirt(pool: engine.Pool, theta: Floats) -> tuple[Floats, Floats]:
    tests = mirt_engine(pool).run_batch_simulation(theta)
    estimates, lengths = np.array([(test.theta, test.n_items_administered) for test in tests]).T
    return (estimates - theta) ** 2, lengths


def run_mirt_summary(pool: engine.Pool, theta: Floats) -> tuple[Floats, Floats]:
    """mirt's fastest path, which keeps only the means at each ability."""
    _, _, squared_errors, lengths = mirt_engine(pool).compute_conditional_mse(theta[::AT_EACH_ABILITY], AT_EACH_ABILITY)
    return squared_errors, lengths


def run_catsim(pool: engine.Pool, theta: Floats) -> tuple[Floats, Floats]:
    from catsim import ItemBank, estimation, initialization, selection, simulation, stopping

    rules, items = pool.rules, pool.items
    simulator = simulation.Simulator(ItemBank(np.column_stack([items.a, items.b, items.c, 1 + items.c])), theta)
    with redirect_stdout(io.StringIO()):
        simulator.simulate(
            initialization.FixedPointInitializer(0.0),
            selection.RandomesqueSelector(rules.randomesque),
            estimation.NumericalSearchEstimator(),
            stopping.ConfidenceIntervalStopper([rules.cut], 0.9, rules.shortest, rules.max_items),
        )
    lengths = np.array([len(given) for given in simulator.administered_items])
    return (simulator.latest_estimations - theta) ** 2, lengths


def measure(program: Program, pool: engine.Pool) -> tuple[float, float, float]:
    """Tests a second, mean length and error, from the faster of two runs that are long enough to time."""

    def run(count: int) -> tuple[float, float, float]:
        abilities = count // AT_EACH_ABILITY
        theta = ((np.arange(abilities) + 0.5) / abilities * 6 - 3).repeat(AT_EACH_ABILITY)
        start = time.perf_counter()
        squared_errors, lengths = program(pool, theta)
        return count / (time.perf_counter() - start), lengths.mean(), np.sqrt(squared_errors.mean())

    run(AT_EACH_ABILITY)
    count = 6 * AT_EACH_ABILITY
    while count / (first := run(count))[0] < SECONDS_FOR_A_RUN:
        count *= 3
    return max(first, run(count))


def time_studies(folder: Path) -> Iterator[tuple[str, int, float]]:
    """For each study, the tests that its command simulates, and the seconds from its start to a saved report."""
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    environment |= {"ITEMBANK_HOME": str(folder)}

    def itembank(*arguments: object) -> str:
        command = [sys.executable, "-m", "itembank", *map(str, arguments)]
        return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout

    itembank("migrate")
    itembank("create_bank", "bank")
    (folder / "rules.toml").write_text(tomli_w.dumps(RULES.model_dump(mode="json", exclude_none=True)))
    itembank("create_exam", "bank", "exam", folder / "rules.toml")
    for seed, name in enumerate("ABCD"):
        pool, file = generated_pool(seed), folder / f"{name}.csv"
        rows = zip(pool.items, pool.content, strict=True)
        table = [(name + item.code, "rasch", item.difficulty, area) for item, area in rows]
        file.write_text(csv_text(["item", "model", "b", "content"], table))
        itembank("import_parameters", "bank", file, "--create-items", "--approve")
        itembank("import_pool", "exam", name, file)
    grid = [
        "--vary",
        "stop.z = [1.28, 1.65, 1.96]",
        "--vary",
        "pool_size = [750, 1500]",
        "--vary",
        "cut = [-0.11, 0.2]",
    ]
    studies = {
        "Whole study: four pools, two seeds": ["compare_pools", "exam"],
        "Design study: 12 conditions and the exam as it is": ["design_study", "exam", *grid],
    }
    for title, arguments in studies.items():
        start = time.perf_counter()
        reply = itembank(*arguments, "--html", folder / "report.html", "--json")
        yield title, json.loads(reply)["tests"], time.perf_counter() - start


def main() -> None:
    fixed_length = engine.Rules(cut=0, max_items=30, estimator="eap")
    rows: dict[str, tuple[engine.Pool, dict[str, Program]]] = {
        "Rasch, 1,500 items, 60-250 long, ML, confidence stop": (
            generated_pool(0),
            {"mirt": run_mirt, "catsim": run_catsim},
        ),
        "2PL, 500 items, 30 long, EAP": (
            engine.Pool(draw_items(np.random.default_rng(0), 500, "2pl"), fixed_length),
            {"mirt": run_mirt, "mirt (means only)": run_mirt_summary},
        ),
    }
    print("| Work | Program | Tests a second | Mean length | Error | Itembank is faster by |\n" + "|---" * 6 + "|")
    for title, (pool, peers) in rows.items():
        found = {"Itembank": measure(run_itembank, pool)}
        found |= {name: measure(program, pool) for name, program in peers.items() if find_spec(name.split()[0])}
        for name, (rate, length, error) in found.items():
            ratio = "" if name == "Itembank" else f"{found['Itembank'][0] / rate:,.0f}x"
            print(f"| {title} | {name} | {rate:,.1f} | {length:.1f} | {error:.3f} | {ratio} |", flush=True)
    print("\n| Database to report | Tests | Seconds |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for title, tests, seconds in time_studies(Path(folder)):
            print(f"| {title} | {tests:,} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
