"""How often the comparability verdict is right. Run `python -m benchmarks.verdict [--seeds N]`.

Each seed draws new pools and simulates them under the default settings.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from statistics import median

from benchmarks.licensure import generated_pool
from cat import engine

VERDICTS = ("comparable", "undecided", "not comparable")
CASES: dict[str, Callable[[int], list[engine.Pool]]] = {
    "Four pools of 1,500": lambda seed: [generated_pool([seed, number]) for number in range(4)],
    "1,500 against 750": lambda seed: [generated_pool([seed, 0]), generated_pool([seed, 1], 750)],
    "Against no item within 1.5 of the cut": lambda seed: [generated_pool([seed, n], hole=1.5 * n) for n in (0, 1)],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=12)
    seeds = range(parser.parse_args().seeds)
    print("| Pools | Comparable | Undecided | Not comparable | Median tests | Most tests |\n" + "|---" * 6 + "|")
    for title, draw in CASES.items():
        studies = [engine.compare_pools(dict(zip("ABCD", draw(seed), strict=False)), seed=seed) for seed in seeds]
        found, tests = Counter(study.verdict for study in studies), [study.tests for study in studies]
        counts = " | ".join(str(found[verdict]) for verdict in VERDICTS)
        print(f"| {title} | {counts} | {median(tests):,.0f} | {max(tests):,} |", flush=True)


if __name__ == "__main__":
    main()
