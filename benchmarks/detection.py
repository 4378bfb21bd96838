"""How often item analysis finds planted faults, and flags sound items. Run `python -m benchmarks.detection`."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.planted import Planted, adaptive, fixed_form

Design = Callable[..., Planted]
REPLICATIONS = 20
DESIGNS: dict[str, Design] = {
    "2PL, 300 x 50": partial(fixed_form, candidates=300, length=50),
    "2PL, 1,000 x 50": partial(fixed_form, candidates=1000, length=50),
    "2PL, 3,000 x 50": partial(fixed_form, candidates=3000, length=50),
    "3PL, 3,000 x 50": partial(fixed_form, candidates=3000, length=50, model="3pl"),
    "GPCM, 3,000 x 30": partial(fixed_form, candidates=3000, length=30, model="gpcm"),
    "2PL, six booklets, 6,000 x 90": partial(fixed_form, candidates=6000, length=90, booklets=6),
    "Adaptive Rasch, 6,000": partial(adaptive, candidates=6000, model="rasch"),
    "Adaptive 2PL, 6,000": partial(adaptive, candidates=6000, model="2pl"),
}
DIF = {"large-dif", "moderate-dif", "nonuniform-dif"}
FALSE_ALARMS = {"Key": {"key", "distractor"}, "DIF": DIF, "Fit": {"misfit", "mean-square", "dependence"}}


def rates(design: Design) -> list[str]:
    """The shares of planted faults found, then the shares of items flagged in data with no faults."""
    hits, trials = Counter[str](), Counter[str]()
    for seed in range(REPLICATIONS):
        planted = design(np.random.default_rng([seed, 0]))
        findings = planted.analyse().findings
        hits["miskeys"] += sum(f.kind == "key" and f.option == "A" and f.item in planted.miskeyed for f in findings)
        hits["biased"] += len({f.item for f in findings if f.kind in DIF} & set(planted.biased))
        trials.update(miskeys=len(planted.miskeyed), biased=len(planted.biased))
        clean = design(np.random.default_rng([seed, 1]), faults=0)
        analysis = clean.analyse()
        for name, kinds in FALSE_ALARMS.items():
            hits[name] += len({f.item for f in analysis.findings if f.kind in kinds})
            trials[name] += np.count_nonzero(analysis.classical.responses)
    return [f"{hits[name] / trials[name]:.1%}" if trials[name] else "" for name in ("miskeys", "biased", *FALSE_ALARMS)]


def main() -> None:
    print("| Design | Miskeys found | DIF found |", *(f"False flags: {name} |" for name in FALSE_ALARMS))
    print("|---|--:|--:|--:|--:|--:|")
    for name, design in DESIGNS.items():
        print(f"| {name} | {' | '.join(rates(design))} |", flush=True)


if __name__ == "__main__":
    main()
