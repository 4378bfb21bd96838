"""A full item analysis, with options, DIF and fit, from the database. Run `python -m benchmarks.item_analysis`.

Each step is the real command in a process of its own, on the database that `benchmarks.responses` describes.
"""

import tempfile
import uuid
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.responses import run, run_warm

CANDIDATES, ITEMS = 50_000, 100


def write_files(folder: Path) -> None:
    # Imported here to keep the parent small, since a child's peak memory starts from its parent's.
    from benchmarks.planted import OPTIONS, fixed_form

    planted = fixed_form(np.random.default_rng(0), CANDIDATES, ITEMS)
    assert planted.choices is not None
    letters = np.array(list("-ABCD"), dtype=object)[planted.choices].tolist()
    keys = ["B" if code in planted.miskeyed else "A" for code in planted.codes]
    tables = {
        "items": [("item", "key", "options"), *zip(planted.codes, keys, [str(OPTIONS)] * ITEMS, strict=True)],
        "responses": [("candidate", *planted.codes), *((f"c{row}", *cells) for row, cells in enumerate(letters))],
        "candidates": [("candidate", "group"), *((f"c{row}", group) for row, group in enumerate(planted.groups))],
    }
    for name, rows in tables.items():
        (folder / f"{name}.csv").write_text("\n".join(map(",".join, rows)))


def main() -> None:
    print(f"| {CANDIDATES:,} x {ITEMS} | Seconds | Processor seconds | Peak MB |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as home:
        bank = f"benchmark-{uuid.uuid4().hex[:8]}"
        with ProcessPoolExecutor(1) as writer:
            writer.submit(write_files, Path(home)).result()
        run(home, "migrate")
        run(home, "create_bank", bank)
        run(home, "import_items", bank, f"{home}/items.csv", "--approve")
        run(home, "import_responses", bank, "spring", f"{home}/responses.csv", "--candidates", f"{home}/candidates.csv")
        analyse = ["item_analysis", bank, "spring", "--group", "group", "--reference", "reference"]
        steps = {
            "Item analysis": analyse,
            "With purification and an HTML report": [*analyse, "--purify", "--html", f"{home}/report.html"],
        }
        for step, arguments in steps.items():
            print(f"| {step} | {run(home, *arguments)} |", flush=True)
        print(f"| Item analysis, warm | {run_warm(home, *analyse)} |")


if __name__ == "__main__":
    main()
