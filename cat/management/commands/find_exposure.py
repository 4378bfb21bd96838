from argparse import ArgumentParser

from cat.studies.commands import StudyCommand
from cat.studies.settings import EXPOSURE


class Command(StudyCommand):
    help = "Find the Sympson-Hetter parameters that hold a pool's items to the exam's limit on exposure."
    kind = EXPOSURE
    settings = ("pool", "simulees")

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        super().add_own_arguments(parser)
        parser.add_argument("--simulees", type=int, help="In each band of ability and each round of the search.")
        parser.add_argument("--approve", action="store_true", help="Put the parameters in force.")
