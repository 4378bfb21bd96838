from argparse import ArgumentParser
from typing import Any

from cat.studies.commands import StudyCommand
from cat.studies.settings import STRESS
from cat.studies.typed import read_scenario
from itembank.management.base import Options
from itembank.models import Bank


class Command(StudyCommand):
    help = "See what happens to pass rates if parameters are wrong, items drift or part of the pool has leaked."
    kind = STRESS
    settings = ("pool", "replications")

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        super().add_own_arguments(parser)
        parser.add_argument(
            "--scenario",
            action="append",
            default=[],
            help="Such as 'errors times=2', 'drift share=0.1 easier=0.5' or 'leak share=0.1 known_by=0.2'. Repeatable.",
        )

    def typed(self, bank: Bank, options: Options) -> dict[str, Any]:
        return {"scenarios": [read_scenario(text) for text in options["scenario"]] or None}
