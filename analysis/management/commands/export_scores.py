from argparse import ArgumentParser
from pathlib import Path

from analysis.scoring.files import export_scores
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply, check_writable


class Command(ItembankCommand):
    help = "Write an administration's score file, with each sitting's newest result."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("administration")
        parser.add_argument("file", type=Path, help="Ends in .csv or .xlsx.")

    def act(self, options: Options) -> Reply:
        bank, path = self.find_bank(options["bank"]), options["file"]
        administration = OPERATOR.find(bank.administrations.all(), code=options["administration"])
        check_writable(path)
        content, sittings = export_scores(OPERATOR, administration, path)
        path.write_bytes(content)
        return Reply(f"Wrote {sittings:,} sittings to {path}.", {"sittings": sittings})
