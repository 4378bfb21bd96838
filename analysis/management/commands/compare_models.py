from argparse import ArgumentParser

from analysis.item_analysis.command import SampleCommand
from analysis.item_analysis.settings import COMPARISON_KIND, ORDERED_MODELS


class Command(SampleCommand):
    help = "Fit several response models to an administration, and compare likelihoods, residuals and invariance."
    kind = COMPARISON_KIND
    own_settings = ("models", "seed")

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--models", nargs="+", type=str.lower, choices=ORDERED_MODELS, help="Two or more.")
        parser.add_argument("--seed", type=int, help="For the random groups of the invariance check.")
