from argparse import ArgumentParser

from analysis.item_analysis.command import SampleCommand
from analysis.item_analysis.settings import ANALYSIS_KIND, ORDERED_MODELS


class Command(SampleCommand):
    help = "Check an administration's keys, classical statistics, fit and DIF, and list the items that need a look."
    kind = ANALYSIS_KIND
    own_settings = ("purify", "calibration", "model")

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--purify", action="store_true", help="Match on a total without the items that show DIF.")
        parser.add_argument("--calibration", type=int, metavar="RUN", help="Judge fit against this run's parameters.")
        parser.add_argument(
            "--model", type=str.lower, choices=ORDERED_MODELS, help="Judge fit against a fresh fit of this model."
        )
