"""How long equating takes. Run `python -m benchmarks.equating`."""

import timeit
from collections.abc import Iterator
from functools import partial

import numpy as np

from analysis import irt
from analysis.irt.equating.methods import ANCHOR_METHODS, GROUP_METHODS, IRT_METHODS, PERCENTILE_METHODS

ITEMS, ANCHORS, CANDIDATES, REPLICATIONS = 200, 40, 10_000, 1000


def form(rng: np.random.Generator, length: int) -> irt.Items:
    return irt.Items(
        irt.Item(f"I{i}", "3pl", {"a": rng.uniform(0.6, 2), "b": rng.normal(), "c": rng.uniform(0.1, 0.25)})
        for i in range(length)
    )


def designs(rng: np.random.Generator) -> Iterator[irt.EquatingDesign]:
    def raw_scores(items: irt.Items, theta: np.ndarray) -> np.ndarray:
        return (rng.random((len(theta), len(items))) < items.expected_scores(theta)).sum(axis=1)

    anchor, tables, theta = form(rng, ANCHORS), [], rng.normal(size=CANDIDATES)
    for shift in (0.2, 0.0):
        on_anchor = raw_scores(anchor, theta + shift)
        total = on_anchor + raw_scores(form(rng, ITEMS - ANCHORS), theta + shift)
        tables.append(irt.tally([total, on_anchor], [ITEMS, ANCHORS]))
    yield irt.EquatingDesign.random_groups(*(table.sum(axis=1) for table in tables))
    yield irt.EquatingDesign.single_group(irt.tally([raw_scores(form(rng, ITEMS), theta) for _ in "xy"], [ITEMS] * 2))
    yield irt.EquatingDesign.anchor_groups(*tables)


def main() -> None:
    rng = np.random.default_rng(0)
    new, base = form(rng, ITEMS), form(rng, ITEMS)
    print(f"Forms of {ITEMS} items; groups of {CANDIDATES:,}; {ANCHORS} anchors; {REPLICATIONS:,} replications.\n")
    print("| Method | Design | Smoothing | Time | Target |\n|---|---|---|---|---|")
    for method in IRT_METHODS:
        seconds = min(timeit.repeat(partial(irt.equate, new, base, method), number=1, repeat=5))
        print(f"| {method} | IRT | | {seconds * 1000:.0f} ms | 100 ms |")
    for design in designs(rng):
        for method in ANCHOR_METHODS if design.has_anchor else GROUP_METHODS:
            for degree in (None, 6) if method in PERCENTILE_METHODS else (None,):
                work = partial(irt.equate_classically, design, method, degree=degree, replications=REPLICATIONS)
                print(f"| {method} | {design.name} | {degree or ''} | {timeit.timeit(work, number=1):.2f} s | 2 s |")


if __name__ == "__main__":
    main()
