from argparse import ArgumentParser
from typing import Any

from analysis.equating.settings import DESIGNS, METHODS, EquatingSettings
from itembank.actions.filters import stored_selection
from itembank.actors import OPERATOR
from itembank.management.base import Options, RunCommand
from itembank.models import Bank


class Command(RunCommand):
    help = "Propose a form's conversion table, from its own parameters or by equating it to a base form."
    kind = "equating"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("form")
        parser.add_argument("base", nargs="?")
        parser.add_argument("--method", type=str.lower, choices=METHODS, help="Default: true-score.")
        parser.add_argument("--on", metavar="DATE", help="Use the passing standard in force then. Default: today.")
        parser.add_argument(
            "--administration",
            dest="administrations",
            action="append",
            metavar="CODE",
            help="Default: all of a form's.",
        )
        parser.add_argument("--filter", help="A stored filter of sittings.")
        parser.add_argument("--group", metavar="COLUMN", help="Check invariance across this candidate attribute.")
        parser.add_argument("--mean", type=float, help="Of the target population. Default: the form's candidates'.")
        parser.add_argument("--sd", type=float, help="Of the target population.")
        parser.add_argument("--approve", action="store_true", help="Put the table in force.")
        classical = parser.add_argument_group("classical methods")
        classical.add_argument("--design", choices=DESIGNS, help="Default: what the data show.")
        classical.add_argument("--degree", type=int, help="Of log-linear presmoothing. Default: none.")
        classical.add_argument("--weight", type=float, help="Of the new form's group. Default: its share.")
        classical.add_argument("--replications", type=int, help="Of the bootstrap. Default: 1000.")
        classical.add_argument("--seed", type=int)
        super().add_arguments(parser)

    def request(self, options: Options) -> tuple[Bank, dict[str, Any]]:
        bank = self.find_bank(options["bank"])
        settings = {name: options.get(name) for name in EquatingSettings.model_fields}
        return bank, settings | {"selection": stored_selection(OPERATOR, bank, options["filter"])}
