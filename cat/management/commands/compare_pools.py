from argparse import ArgumentParser
from typing import Any

from cat.comparability.settings import KIND
from itembank.actors import OPERATOR
from itembank.management.base import Options, RunCommand
from itembank.models import Bank, Exam


class Command(RunCommand):
    help = "Simulate an exam's pools, and decide whether their scores and decisions are comparable."
    kind = KIND

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("exam")
        parser.add_argument("pools", nargs="*", metavar="pool", help="All of the exam's pools, if none is named.")
        parser.add_argument("--replications", type=int, help="Tests at each ability, with no topping up.")
        parser.add_argument("--seed", type=int)
        super().add_arguments(parser)

    def request(self, options: Options) -> tuple[Bank, dict[str, Any]]:
        exam = OPERATOR.find(Exam.objects.all(), code=options["exam"])
        return exam.bank, {name: options[name] for name in ("exam", "pools", "replications", "seed")}
