from argparse import ArgumentParser
from typing import Any

from cat.pool_assembly.settings import KIND, PoolSettings
from itembank.actors import OPERATOR
from itembank.management.base import Options, RunCommand
from itembank.models import Bank, Exam


class Command(RunCommand):
    help = "Split the eligible bank into parallel pools and freeze them; or match or repair one pool."
    kind = KIND

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("exam")
        parser.add_argument("--count", type=int, help="The number of pools.")
        parser.add_argument("--size", type=int, help="The number of items in each.")
        parser.add_argument("--match", metavar="POOL", help="Build one new pool like this one.")
        parser.add_argument("--repair", metavar="POOL", help="Build a copy of this pool, with its lost items replaced.")
        parser.add_argument("--overlap", type=int, metavar="ITEMS", help="How many items the pools all share (0).")
        parser.add_argument("--avoid", nargs="+", metavar="POOL", help="Use no item of these pools.")
        parser.add_argument("--leave-out", nargs="+", metavar="ITEM")
        parser.add_argument(
            "--max-exposure",
            type=float,
            metavar="RATE",
            help="Leave out items that more of the exam's latest administration saw.",
        )
        parser.add_argument("--name", help="Pools are coded NAME-1, NAME-2 and so on (pool).")
        parser.add_argument("--reason", help="Why items with too few responses may be used.")
        parser.add_argument("--seed", type=int)
        super().add_arguments(parser)

    def request(self, options: Options) -> tuple[Bank, dict[str, Any]]:
        exam = OPERATOR.find(Exam.objects.all(), code=options["exam"])
        return exam.bank, {name: options[name] for name in PoolSettings.model_fields}
