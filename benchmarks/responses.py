"""Five million responses from a file into the database, and from the database into a stored calibration.

Each step is the real command in a process of its own. It uses SQLite in a temporary folder, or the
PostgreSQL database in DATABASE_URL, to which it adds banks: give it one that can be thrown away.
"""

import os
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

# Candidates, items, and how many of them each candidate sees.
DESIGNS = [(50_000, 100, 100), (50_000, 1_000, 100)]


def write_responses(path: Path, candidates: int, items: int, seen: int) -> None:
    # Imported here to keep the parent small, since a child's peak memory starts from its parent's.
    from benchmarks.simulated import draw_items, draw_scores

    rng = np.random.default_rng(0)
    drawn = draw_items(rng, items, "2pl")
    scores = draw_scores(rng, drawn, rng.normal(size=candidates), seen if seen < items else None)
    cells = np.array(["0", "1", ""], dtype=object)
    with path.open("w") as file:
        print("candidate", *drawn.codes, sep=",", file=file)
        for number, row in enumerate(scores):
            print(f"c{number}", ",".join(cells[row].tolist()), sep=",", file=file)


def run(home: str, *arguments: str) -> str:
    """A command's wall time, processor time and peak memory, as table cells."""
    started = time.perf_counter()
    command = [sys.executable, "manage.py", *arguments]
    process = subprocess.Popen(command, env=os.environ | {"ITEMBANK_HOME": home}, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return f"{time.perf_counter() - started:.1f} | {usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss >> 10}"


def run_warm(home: str, *arguments: str) -> str:
    """As `run`, with the wall time alone, and without the start-up."""
    command = [sys.executable, "-m", "benchmarks.warm", *arguments]
    return f"{subprocess.check_output(command, env=os.environ | {'ITEMBANK_HOME': home}, text=True).strip()} | |"


def main() -> None:
    print("| Responses | Step | Seconds | Processor seconds | Peak MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as home:
        run(home, "migrate")
        for candidates, items, seen in DESIGNS:
            bank, path = f"benchmark-{uuid.uuid4().hex[:8]}", Path(home, "responses.csv")
            with ProcessPoolExecutor(1) as writer:
                writer.submit(write_responses, path, candidates, items, seen).result()
            run(home, "create_bank", bank)
            load = ["import_responses", bank, "spring", str(path), "--create-items"]
            calibrate = ["calibrate", bank, "spring", "--model", "2pl"]
            run(home, "create_bank", f"{bank}-warm")
            steps = [
                ("Import", run, load),
                ("Import, warm", run_warm, [load[0], f"{bank}-warm", *load[2:]]),
                ("Repeat the import", run, load),
                ("Calibrate", run, calibrate),
                ("Calibrate, warm", run_warm, calibrate),
            ]
            for step, timed, arguments in steps:
                print(f"| {candidates:,} x {items:,}, {seen} seen | {step} | {timed(home, *arguments)} |", flush=True)


if __name__ == "__main__":
    main()
