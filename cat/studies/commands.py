"""What the commands that study an exam share."""

from argparse import ArgumentParser
from typing import Any

from itembank.actors import OPERATOR
from itembank.management.base import Options, RunCommand
from itembank.models import Bank, Exam

POOL_HELP = "By default the active pool, or else the newest."


class StudyCommand(RunCommand):
    """Options that are named after the run's settings become those settings."""

    settings: tuple[str, ...] = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("exam")
        self.add_own_arguments(parser)
        if "replications" in self.settings:
            parser.add_argument("--replications", type=int, help="Tests at each ability, with no topping up.")
        parser.add_argument("--seed", type=int)
        super().add_arguments(parser)

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("pool", nargs="?", help=POOL_HELP)

    def request(self, options: Options) -> tuple[Bank, dict[str, Any]]:
        bank = OPERATOR.find(Exam.objects.all(), code=options["exam"]).bank
        return bank, {name: options[name] for name in ("exam", "seed", *self.settings)} | self.typed(bank, options)

    def typed(self, bank: Bank, options: Options) -> dict[str, Any]:
        """The settings that have to be read from their options."""
        return {}
