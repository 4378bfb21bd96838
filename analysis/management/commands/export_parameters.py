from argparse import ArgumentParser

from analysis.parameters.actions import export_parameters
from itembank.actors import OPERATOR
from itembank.exchange.writing import csv_text
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "Print the bank's current parameters as CSV, on the logistic metric (D=1)."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("--run", type=int, help="Print all of this run's versions instead, with their status.")

    def act(self, options: Options) -> Reply:
        bank = self.find_bank(options["bank"])
        run = None if options["run"] is None else OPERATOR.find(bank.runs.defer("result"), pk=options["run"])
        columns, rows = export_parameters(OPERATOR, bank, run)
        records = [
            {name: None if cell == "" else cell for name, cell in zip(columns, row, strict=True)} for row in rows
        ]
        return Reply(csv_text(columns, rows), {"items": len(rows), "parameters": records})
