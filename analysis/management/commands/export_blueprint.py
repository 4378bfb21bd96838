from argparse import ArgumentParser
from pathlib import Path

from analysis.forms.blueprints import export_blueprint
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply, check_writable


class Command(ItembankCommand):
    help = "Save a blueprint's table as a .csv or .xlsx file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("blueprint")
        parser.add_argument("file", type=Path)

    def act(self, options: Options) -> Reply:
        blueprint = OPERATOR.find(self.find_bank(options["bank"]).blueprints.all(), code=options["blueprint"])
        check_writable(options["file"])
        options["file"].write_bytes(export_blueprint(OPERATOR, blueprint, options["file"].name))
        return Reply(f"Saved {options['file']}.", {"constraints": len(blueprint.rows)})
