from argparse import ArgumentParser
from typing import Any

from cat.studies.commands import StudyCommand
from cat.studies.settings import DESIGN, QUESTIONS
from cat.studies.typed import read_variations
from itembank.management.base import Options
from itembank.models import Bank


class Command(StudyCommand):
    help = "Simulate a pool under other rules, cuts or sizes, and compare accuracy, length and exposure."
    kind = DESIGN
    settings = ("pool", "replications", "question", "accuracy", "max_exposure")

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        super().add_own_arguments(parser)
        parser.add_argument("--question", choices=QUESTIONS, help="A ready study.")
        parser.add_argument("--vary", action="append", default=[], help="Such as 'stop.z = [1.28, 1.65]'. Repeatable.")
        parser.add_argument("--accuracy", type=float, help="What the smallest pool or shortest test must keep.")
        parser.add_argument("--max-exposure", type=float, help="The highest exposure that they may have.")

    def typed(self, bank: Bank, options: Options) -> dict[str, Any]:
        return {"vary": read_variations("\n".join(options["vary"]))}
