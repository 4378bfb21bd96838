"""The arguments that the commands of both kinds of run take."""

from argparse import ArgumentParser
from typing import Any

from itembank.actions.filters import stored_selection
from itembank.actors import OPERATOR
from itembank.management.base import Options, RunCommand
from itembank.models import Bank


class SampleCommand(RunCommand):
    # The subclass's own options that are settings of the same name.
    own_settings: tuple[str, ...]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("administration")
        parser.add_argument("--group", metavar="COLUMN", help="The candidate attribute whose groups are compared.")
        parser.add_argument("--reference", metavar="VALUE", help="The reference group's value of that attribute.")
        parser.add_argument("--focal", metavar="VALUE", help="The focal group's value; by default, all the others.")
        parser.add_argument("--filter", help="A stored filter of sittings.")
        super().add_arguments(parser)

    def request(self, options: Options) -> tuple[Bank, dict[str, Any]]:
        bank = self.find_bank(options["bank"])
        settings = {
            name: options[name] for name in ("administration", "group", "reference", "focal", *self.own_settings)
        }
        return bank, {**settings, "selection": stored_selection(OPERATOR, bank, options["filter"])}
