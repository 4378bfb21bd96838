from argparse import ArgumentParser
from pathlib import Path

from itembank.actors import OPERATOR
from itembank.finding.trees import read_codes, save_codes
from itembank.management.base import ItembankCommand, Options, Reply
from itembank.models.content import CONTENT_TREE


class Command(ItembankCommand):
    help = "Add content codes to a bank, and rename or move those that it has."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("file", type=Path, help="CSV or xlsx, with the column code, and any of name, parent, tree.")
        parser.add_argument("--tree", default=CONTENT_TREE, help="For rows that name none.")

    def act(self, options: Options) -> Reply:
        bank, records = self.find_bank(options["bank"]), read_codes(options["file"], options["tree"])
        new, changed = save_codes(OPERATOR, bank, records)
        counts = {"codes": len(records), "created": new, "changed": changed}
        return Reply(f"Content codes: {new:,} new, {changed:,} changed.", counts)
