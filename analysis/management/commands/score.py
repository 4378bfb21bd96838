from argparse import ArgumentParser
from typing import Any

from analysis.irt.scoring.methods import ESTIMATORS
from itembank.actions.filters import stored_selection
from itembank.actors import OPERATOR
from itembank.management.base import Options, RunCommand
from itembank.models import Bank


class Command(RunCommand):
    help = "Score an administration's sittings. Scoring again adds results, and keeps the earlier ones."
    kind = "scoring"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("administration")
        parser.add_argument(
            "--estimator", type=str.lower, choices=ESTIMATORS, help="Where there is no conversion table. Default: wle."
        )
        parser.add_argument("--prior-mean", type=float, help="For eap and map. Default: 0.")
        parser.add_argument("--prior-sd", type=float, help="For eap and map. Default: 1.")
        parser.add_argument("--reference-form", metavar="FORM", help="Add each candidate's expected score on it.")
        parser.add_argument("--filter", help="A stored filter of sittings.")
        super().add_arguments(parser)

    def request(self, options: Options) -> tuple[Bank, dict[str, Any]]:
        bank = self.find_bank(options["bank"])
        names = ("administration", "estimator", "prior_mean", "prior_sd", "reference_form")
        return bank, {name: options[name] for name in names} | {
            "selection": stored_selection(OPERATOR, bank, options["filter"])
        }
