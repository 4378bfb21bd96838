from argparse import ArgumentParser
from pathlib import Path

from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply, check_writable
from itembank.models import Run
from itembank.reports.files import save_report


class Command(ItembankCommand):
    help = "Save a run's report as one HTML file that works offline, as a workbook or as JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("run", type=int)
        parser.add_argument("file", type=Path, help="Its ending chooses the format: .html, .xlsx or .json.")

    def act(self, options: Options) -> Reply:
        run, path = OPERATOR.find(Run.objects.all(), pk=options["run"]), options["file"]
        check_writable(path)
        save_report(OPERATOR, run, path, path.suffix.lower().removeprefix("."))
        return Reply(f"The report of run {run.pk} is in {path}.", {"run": run.pk, "file": str(path)})
