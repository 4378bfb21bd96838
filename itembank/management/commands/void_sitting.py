from argparse import ArgumentParser
from uuid import UUID

from itembank.actions.sittings import void_sitting
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply
from itembank.models import Sitting


class Command(ItembankCommand):
    help = "Leave a sitting out of every later analysis and result. Its answers are kept."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("sitting", type=UUID)
        parser.add_argument("--reason", required=True)

    def act(self, options: Options) -> Reply:
        sitting = OPERATOR.find(Sitting.objects.all(), pk=str(options["sitting"]))
        void_sitting(OPERATOR, sitting, options["reason"])
        return Reply(f"Sitting {sitting} is voided.", {"sitting": str(sitting), "status": sitting.status})
