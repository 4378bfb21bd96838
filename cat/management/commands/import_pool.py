from argparse import ArgumentParser
from pathlib import Path

from cat.pools.actions import import_pool
from cat.pools.tables import read_pool
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply
from itembank.models import Exam


class Command(ItembankCommand):
    help = "Freeze a pool of an exam from a table with a column `item`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("exam")
        parser.add_argument("pool")
        parser.add_argument("file", type=Path)
        parser.add_argument("--reason", default="", help="Why parameters from too few responses may be used.")

    def act(self, options: Options) -> Reply:
        exam, roles = OPERATOR.find(Exam.objects.all(), code=options["exam"]), read_pool(options["file"])
        pool, created = import_pool(OPERATOR, exam, options["pool"], roles, reason=options["reason"])
        return Reply(
            f"The pool {pool} {'is now' if created else 'was already'} frozen with these {len(roles):,} items.",
            {"pool": pool.code, "items": len(roles), "created": int(created), "hash": pool.content_hash},
        )
