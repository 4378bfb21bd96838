from argparse import ArgumentParser
from pathlib import Path

from cat.delivery.commands import SittingCommand
from cat.delivery.reports import candidate_report
from itembank.actors import OPERATOR
from itembank.management.base import Options, Reply, check_writable
from itembank.plain import plain


class Command(SittingCommand):
    help = "Save a candidate's printable report as one HTML file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)

    def act(self, options: Options) -> Reply:
        check_writable(options["file"])
        report = candidate_report(OPERATOR, self.find_sitting(options))
        options["file"].write_text(report.html(), encoding="utf-8")
        return Reply(f"The report is in {options['file']}.", plain(report))
