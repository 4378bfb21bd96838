from argparse import ArgumentParser
from pathlib import Path

from itembank.actors import OPERATOR
from itembank.exchange.writing import table_bytes
from itembank.finding.trees import COLUMNS, code_rows
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "Write a bank's content codes as a table that import_content reads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("file", type=Path, help="Ending in .csv or .xlsx.")

    def act(self, options: Options) -> Reply:
        rows, path = code_rows(OPERATOR, self.find_bank(options["bank"])), options["file"]
        path.write_bytes(table_bytes(path, COLUMNS, rows))
        return Reply(f"{path} has {len(rows):,} content codes.", {"codes": len(rows)})
