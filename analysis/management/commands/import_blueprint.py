from argparse import ArgumentParser
from pathlib import Path

from analysis.forms.blueprints import import_blueprint
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "Store a table of constraints as a blueprint, in place of any that has this code."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("blueprint")
        parser.add_argument("file", type=Path)

    def act(self, options: Options) -> Reply:
        bank = self.find_bank(options["bank"])
        blueprint, changed = import_blueprint(OPERATOR, bank, options["blueprint"], options["file"])
        text = f"{blueprint} {'now has' if changed else 'already has these'} {len(blueprint.rows):,} constraints."
        return Reply(text, {"blueprint": blueprint.code, "constraints": len(blueprint.rows), "created": int(changed)})
