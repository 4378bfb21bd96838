from argparse import ArgumentParser
from pathlib import Path

from analysis.equating.files import export_conversion_table
from itembank.actors import OPERATOR
from itembank.errors import Refusal
from itembank.management.base import ItembankCommand, Options, Reply, check_writable


class Command(ItembankCommand):
    help = "Write one of a form's approved conversion tables."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("form")
        parser.add_argument("file", type=Path, help="Ends in .csv or .xlsx.")
        parser.add_argument("--number", type=int, help="Which of the form's tables. Default: the newest.")

    def act(self, options: Options) -> Reply:
        form, path = OPERATOR.find(self.find_bank(options["bank"]).forms.all(), code=options["form"]), options["file"]
        tables = form.conversion_tables.order_by("number")
        table = tables.last() if options["number"] is None else OPERATOR.find(tables, number=options["number"])
        if table is None:
            raise Refusal(f"{form} has no approved conversion table. Run `itembank equate` and approve the result.")
        check_writable(path)
        path.write_bytes(export_conversion_table(OPERATOR, table, path))
        return Reply(f"Wrote {table} to {path}.", {"number": table.number, "rows": len(table.rows)})
