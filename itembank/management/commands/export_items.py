from argparse import ArgumentParser
from pathlib import Path

from itembank.actions.item_import import export_items
from itembank.actors import OPERATOR
from itembank.exchange.item_tables import write_items
from itembank.exchange.writing import table_bytes, table_format
from itembank.management.base import ItembankCommand, Options, Reply, check_writable


class Command(ItembankCommand):
    help = "Write the bank's items, with their keys, to a table that import_items reads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("file", type=Path, help="Ending in .csv or .xlsx.")

    def act(self, options: Options) -> Reply:
        path = options["file"]
        table_format(path)
        check_writable(path)
        items = export_items(OPERATOR, self.find_bank(options["bank"]))
        path.write_bytes(table_bytes(path, *write_items(items)))
        return Reply(f"Wrote {len(items):,} items to {path}.", {"items": len(items)})
