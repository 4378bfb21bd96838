"""How fast links are, and how well screening holds a scale. Run `python -m benchmarks.linking`."""

import timeit
from dataclasses import dataclass

import numpy as np

from analysis import irt
from analysis.irt.linking.methods import METHODS

ANCHORS, DRIFTED, DRIFT, GROWTH, SEEDS = 40, 4, 0.6, 0.05, 20


@dataclass(frozen=True)
class Chain:
    """Counts of anchors, and how far the last form ends from the true scale under each choice."""

    missed: int
    false_flags: int
    clean: int
    error_dropping: float
    error_keeping: float


def calibrated(truth: irt.Items, theta: np.ndarray, rng: np.random.Generator) -> irt.Items:
    scores = rng.random((len(theta), len(truth))) < truth.expected_scores(theta)
    return irt.calibrate(scores, truth[0].model, codes=truth.codes).items


def simulate_chain(seed: int, administrations: int = 10, candidates: int = 10_000) -> Chain:
    """Rasch forms, each anchored by the previous form's new items, a fresh few of which have become easier."""
    rng = np.random.default_rng(seed)

    def new_items(number: int) -> list[irt.Item]:
        return [irt.Item(f"{number}-{i}", "rasch", {"a": 1.0, "b": rng.normal(), "c": 0.0}) for i in range(ANCHORS)]

    fresh = new_items(0)
    dropping = keeping = calibrated(irt.Items(new_items(-1) + fresh), rng.normal(size=candidates), rng)
    missed = false_flags = 0
    for number in range(1, administrations):
        drifted = {fresh[position].code for position in rng.choice(ANCHORS, DRIFTED, replace=False)}
        anchors = [item.rescaled(1, -DRIFT * (item.code in drifted)) for item in fresh]
        fresh = new_items(number)
        new = calibrated(irt.Items(anchors + fresh), rng.normal(GROWTH * number, 1, candidates), rng)
        screening = irt.screen_anchors(new, dropping)
        missed += len(drifted - set(screening.flagged))
        false_flags += len(set(screening.flagged) - drifted)
        dropping, keeping = screening.dropping.apply(new), irt.link(new, keeping, "mean-mean").apply(new)
    errors = (np.mean([bank[item.code].difficulty - item.difficulty for item in fresh]) for bank in (dropping, keeping))
    return Chain(missed, false_flags, (administrations - 1) * (ANCHORS - DRIFTED), *map(float, errors))


def holds(chain: Chain) -> bool:
    screened = not chain.missed and chain.false_flags < 0.01 * chain.clean
    return screened and abs(chain.error_dropping) < 0.05 and abs(chain.error_keeping) > 0.4


def main() -> None:
    rng = np.random.default_rng(0)
    truth = irt.Items(
        irt.Item(f"I{i}", "3pl", {"a": rng.uniform(0.8, 2), "b": rng.normal(), "c": 0.2}) for i in range(100)
    )
    new, base = (calibrated(truth, rng.normal(mean, 1, 3000), rng) for mean in (0.3, 0))
    timed = {
        "100 3PL anchors, all methods with errors, `compare_links`": lambda: irt.compare_links(new, base),
        "The same, by a call of `link` for each method": lambda: [irt.link(new, base, method) for method in METHODS],
        "Screening them": lambda: irt.screen_anchors(new, base),
    }
    print("| Work | Result |\n|---|---|")
    for name, work in timed.items():
        print(f"| {name} | {min(timeit.repeat(work, number=1, repeat=7)) * 1000:.0f} ms |")
    chains = [simulate_chain(seed) for seed in range(SEEDS)]
    print(f"| Ten chained administrations: seeds that meet every criterion | {sum(map(holds, chains))} of {SEEDS} |")
    print(f"| Drifted anchors missed | {sum(chain.missed for chain in chains)} of {SEEDS * 9 * DRIFTED} |")
    print(f"| Clean anchors flagged | {sum(c.false_flags for c in chains)} of {sum(c.clean for c in chains):,} |")
    print(f"| Largest final error, dropping them | {max(abs(chain.error_dropping) for chain in chains):.3f} |")
    print(f"| Smallest final error, keeping them | {min(abs(chain.error_keeping) for chain in chains):.3f} |")


if __name__ == "__main__":
    main()
