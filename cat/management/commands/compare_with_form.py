from argparse import ArgumentParser

from cat.studies.commands import POOL_HELP, StudyCommand
from cat.studies.settings import FORM_COMPARISON


class Command(StudyCommand):
    help = "Compare an adaptive exam with a fixed form, by the criteria for two pools."
    kind = FORM_COMPARISON
    settings = ("pool", "replications", "form")

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("form")
        parser.add_argument("--pool", help=POOL_HELP)
