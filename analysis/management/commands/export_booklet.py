from argparse import ArgumentParser
from pathlib import Path

from analysis.irt.scoring.methods import RESPONSE_PROBABILITY
from analysis.scoring.files import export_booklet
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply, check_writable


class Command(ItembankCommand):
    help = "Write the order of a form's items for a bookmark panel."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("form")
        parser.add_argument("file", type=Path, help="Ends in .csv or .xlsx.")
        parser.add_argument(
            "--response-probability", type=float, default=RESPONSE_PROBABILITY, metavar="P", help="Default: 2/3."
        )

    def act(self, options: Options) -> Reply:
        form, path = OPERATOR.find(self.find_bank(options["bank"]).forms.all(), code=options["form"]), options["file"]
        check_writable(path)
        path.write_bytes(export_booklet(OPERATOR, form, path, options["response_probability"]))
        return Reply(f"Wrote the ordered item booklet of {form} to {path}.", {"form": form.code})
