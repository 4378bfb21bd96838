"""Times assembly as its users meet it: whole commands, and a workbench edit from the click to the painted page."""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from threading import Thread
from typing import Any

import django
import waitress
from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.wsgi import get_wsgi_application
from django.test import Client
from django.urls import reverse
from playwright.sync_api import sync_playwright

from benchmarks.assembly import fifty_constraints, generated_bank

EDITS = 10
# Gives the milliseconds until the server had answered, and until the page was painted.
_TIME_A_CLICK = """async (button) => {
  const start = performance.now();
  button.click();
  const root = document.getElementById("workbench");
  await new Promise((done) => new MutationObserver(() => root.ariaBusy === "false" && done())
    .observe(root, { attributeFilter: ["aria-busy"] }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return [performance.getEntriesByType("resource").at(-1).responseEnd - start, performance.now() - start];
}"""


def _command(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "itembank", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def _table(path: Path, rows: Sequence[Mapping[str, Any]]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def _add_bank(folder: Path, code: str, size: int, model: str) -> None:
    bank = generated_bank(size, model)
    text = {"stem": "Which action should the nurse take first?"} | {f"option_{x}": f"Action {x}" for x in "abcd"}
    parameters = [{"item": item.code, "model": model, **item.values} for item in bank.items]
    _command("create_bank", code)
    _command("import_items", code, _table(folder / "items.csv", [row | text for row in bank.records]), "--approve")
    _command("import_parameters", code, _table(folder / "parameters.csv", parameters), "--approve")


def time_edits() -> None:
    """On the first form of the database."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "itembank.site.settings")
    django.setup()
    client = Client()
    client.force_login(get_user_model().objects.create_superuser(f"timer-{time.time_ns()}"))
    server: Any = waitress.create_server(get_wsgi_application(), host="127.0.0.1", port=0)
    Thread(target=server.run, daemon=True).start()
    address, session = f"http://127.0.0.1:{server.effective_port}", client.cookies[settings.SESSION_COOKIE_NAME]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.context.add_cookies([{"name": session.key, "value": session.value, "url": address}])
        page.goto(address + reverse("admin:workbench", args=[1]))
        page.wait_for_selector("#workbench[aria-busy=false]")
        buttons = ["[aria-label^=Remove]", "#wb-undo"] * EDITS
        answered, painted = zip(*(page.eval_on_selector(each, _TIME_A_CLICK) for each in buttons), strict=True)
    spread = f"median {median(painted):.0f} ms, slowest {max(painted):.0f} ms"
    print(f"| Removing or adding one of 100 items | {spread}; the server's part {median(answered):.0f} ms |")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["ITEMBANK_HOME"] = name
        os.environ.pop("DATABASE_URL", None)
        _command("migrate")
        print("| Work | Time |\n|---|---|")
        _add_bank(folder, "adaptive", 10_000, "rasch")
        (folder / "rules.toml").write_text("cut = 0\nmax_items = 250\n")
        _command("create_exam", "adaptive", "rn", folder / "rules.toml")
        seconds = _command("assemble_pools", "rn", "--count", 4, "--size", 1500)
        print(f"| `assemble_pools`, 4 of 1,500 from 10,000 | {seconds:.1f} s |")
        _add_bank(folder, "fixed", 5000, "3pl")
        _command("import_blueprint", "fixed", "rn", _table(folder / "rn.csv", fifty_constraints().to_records()))
        seconds = _command("assemble_forms", "fixed", "rn", "--count", 4, "--theta", 0)
        print(f"| `assemble_forms`, 4 of 100 from 5,000 | {seconds:.1f} s |")
        time_edits()


if __name__ == "__main__":
    main()
