from argparse import ArgumentParser
from typing import Any

from analysis.linking.kinds import DRIFT
from itembank.actions.filters import stored_selection
from itembank.actors import OPERATOR
from itembank.management.base import Options, RunCommand
from itembank.models import Bank


class Command(RunCommand):
    help = "Follow each item's difficulty over time, and flag those that no longer match the bank's values."
    kind = DRIFT

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("administrations", nargs="*", metavar="administration", help="By default, all of them.")
        parser.add_argument("--filter", help="A stored filter of sittings.")
        super().add_arguments(parser)

    def request(self, options: Options) -> tuple[Bank, dict[str, Any]]:
        bank = self.find_bank(options["bank"])
        selection = stored_selection(OPERATOR, bank, options["filter"])
        return bank, {"administrations": options["administrations"], "selection": selection}
