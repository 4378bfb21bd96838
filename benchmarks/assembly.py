"""Times form and pool assembly on generated banks, and measures how alike the results are."""

import time

import numpy as np

from analysis import assembly, irt
from benchmarks.licensure import RULES
from cat import engine

AREAS = 8


def generated_bank(size: int, model: str, seed: int = 0) -> assembly.Catalogue:
    """Items in eight unequal content areas, each with four topics, and with the attributes that blueprints use."""
    rng = np.random.default_rng(seed)
    area = rng.choice(AREAS, size, p=np.arange(6, 6 + AREAS) / np.arange(6, 6 + AREAS).sum())
    b = rng.normal(0.1 * (area - 3.5), 1.0)
    a, c = (rng.lognormal(0.1, 0.3, size), rng.beta(5, 17, size)) if model == "3pl" else (np.ones(size), np.zeros(size))
    items = irt.Items(irt.Item(f"I{n:06}", model, {"a": a[n], "b": b[n], "c": c[n]}) for n in range(size))
    columns = {
        "item": items.codes,
        "content": [f"area{number}" for number in area],
        "topic": [f"{number}.{topic}" for number, topic in zip(area, rng.integers(4, size=size), strict=True)],
        "level": rng.choice([1, 2, 3], size, p=[0.5, 0.35, 0.15]).tolist(),
        "format": rng.choice(["text", "figure", "table"], size, p=[0.8, 0.1, 0.1]).tolist(),
        "key": rng.choice(list("ABCD"), size).tolist(),
        "seconds": rng.lognormal(4 + 0.15 * b, 0.3).round().tolist(),
    }
    return assembly.Catalogue(
        items, (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    )


def fifty_constraints() -> assembly.Blueprint:
    """A blueprint for 100 items of `generated_bank`."""
    rows = [("count", "", "", 100, 100)]
    rows += [("count", f"content = area{area}", "", 8 + area, 10 + area) for area in range(AREAS)]
    rows += [("count", f"topic = {area}.{topic}", "", 2, 5) for area in range(AREAS) for topic in range(4)]
    rows += [("count", f"level = {level}", "", low, low + 4) for level, low in ((1, 28), (2, 38), (3, 28))]
    rows += [("count", f"format = {kind}", "", 12, 16) for kind in ("figure", "table")]
    rows += [("sum", "", "seconds", 5000, 5400), ("mean", "", "difficulty", -0.2, 0.2)]
    rows += [("key_balance", "", "", 0.23, 0.27), ("count", "level = 3 and format = figure", "", 5, 8)]
    names = ("type", "condition", "attribute", "min", "max")
    records = ({"constraint": f"C{n}", **dict(zip(names, row, strict=True))} for n, row in enumerate(rows, 1))
    return assembly.Blueprint.from_records(records)


def _forms(seed: int) -> str:
    bank = generated_bank(5000, "3pl", seed)
    start = time.perf_counter()
    result = assembly.assemble_forms(bank, fifty_constraints(), assembly.Goal(theta=[0.0]), count=4)
    seconds, values = time.perf_counter() - start, [form.value for form in result.forms]
    agreement = (
        f"{max(values) / min(values) - 1:.2%} at the cut; weakest {min(values) / result.relaxation:.2%} of the bound"
    )
    return f"| 4 forms of 100 from 5,000 3PL items, 50 constraints, bank {seed} | {seconds:.1f} s | {agreement} |"


def _pools(model: str) -> str:
    bank = generated_bank(10_000, model)
    start = time.perf_counter()
    result = assembly.assemble_pools(bank, count=4, size=1500)
    seconds = time.perf_counter() - start
    # Measured between the points that the pools were matched at, too.
    information, areas = bank.items.information(np.linspace(-2, 2, 81)), np.array(bank.content)
    held = [bank.locate(pool) for pool in result.pools]
    curves = np.array([[information[:, at[areas[at] == area]].sum(axis=1) for area in result.areas] for at in held])
    gap = (curves.max(axis=0) / curves.min(axis=0) - 1).max()
    shares = dict(zip(result.areas, (result.counts[0] / 1500).tolist(), strict=True))
    rules = engine.Rules.from_mapping(RULES.model_dump() | {"content": shares})
    pools = {
        str(number): engine.Pool(bank.items.select(codes), rules, areas[at].tolist())
        for number, (codes, at) in enumerate(zip(result.pools, held, strict=True))
    }
    agreement = f"{gap:.2%} in any area; {engine.compare_pools(pools).verdict}"
    return f"| 4 pools of 1,500 from 10,000 {model} items | {seconds:.1f} s | {agreement} |"


def main() -> None:
    generated_bank(10, "3pl").items.information([0.0])
    print("| Work | Time | Largest difference in information |\n|---|---|---|")
    for model in ("rasch", "3pl"):
        print(_pools(model))
    for seed in range(5):
        print(_forms(seed))


if __name__ == "__main__":
    main()
