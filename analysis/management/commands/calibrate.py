from argparse import ArgumentParser
from typing import Any

from analysis.calibration.settings import KIND
from analysis.irt.item import MODELS
from analysis.irt.linking.methods import CALIBRATION_METHODS
from itembank.actions.filters import stored_selection
from itembank.actors import OPERATOR
from itembank.management.base import Options, RunCommand
from itembank.models import Bank


class Command(RunCommand):
    help = "Estimate item parameters from one or more administrations, and link them to the bank's scale."
    kind = KIND

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("administrations", nargs="+", metavar="administration", help="The first is the reference.")
        parser.add_argument("--model", required=True, type=str.lower, choices=MODELS)
        parser.add_argument("--link", type=str.lower, choices=CALIBRATION_METHODS)
        parser.add_argument("--flagged-anchors", choices=["keep", "drop"])
        parser.add_argument(
            "--common-items", choices=["keep", "average"], default="keep", help="What values the anchors end with."
        )
        parser.add_argument("--reason", default="", help="Recorded with the choice of anchors.")
        parser.add_argument(
            "--exclude-anchor", action="append", default=[], metavar="ITEM", help="Give this common item new values."
        )
        parser.add_argument(
            "--item-model", nargs=2, action="append", default=[], metavar=("ITEM", "MODEL"), help="One item's model."
        )
        parser.add_argument("--prior", action="append", help="Such as 'a=lognormal(0,0.5)'. Repeat it for others.")
        parser.add_argument("--latent", choices=["normal", "histogram"], help="The distribution of ability.")
        parser.add_argument("--filter", help="A stored filter of sittings.")
        parser.add_argument(
            "--approve", action="store_true", help="Make the parameters current, if nothing is in doubt."
        )
        super().add_arguments(parser)

    def request(self, options: Options) -> tuple[Bank, dict[str, Any]]:
        bank = self.find_bank(options["bank"])
        return bank, {
            "administrations": options["administrations"],
            "model": options["model"],
            "item_models": dict(options["item_model"]),
            "priors": options["prior"],
            "latent": options["latent"],
            "selection": stored_selection(OPERATOR, bank, options["filter"]),
            "link": {
                "method": options["link"],
                "flagged_anchors": options["flagged_anchors"],
                "exclude": options["exclude_anchor"],
                "common_items": options["common_items"],
                "reason": options["reason"],
            },
        }
