from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path

from itembank.actions.item_import import import_items
from itembank.actors import OPERATOR
from itembank.exchange.item_tables import read_items
from itembank.management.base import Options, Reply
from itembank.management.importing import ImportCommand


class Command(ImportCommand):
    help = "Add or revise items from a table."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("file", type=Path, help="CSV or xlsx, with the columns item, stem, option_a, ..., key.")
        parser.add_argument("--approve", action="store_true", help="Record that the items were reviewed outside.")
        parser.add_argument(
            "--editorial", action="store_true", help="Record that changed items are the same in substance."
        )

    def act(self, options: Options) -> Reply:
        bank, batch = self.find_bank(options["bank"]), read_items(options["file"])
        done = import_items(OPERATOR, bank, batch, approve=options["approve"], editorial=options["editorial"])
        self.warn(done.warnings)
        return Reply(str(done), asdict(done))
