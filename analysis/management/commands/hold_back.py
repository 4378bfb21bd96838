from argparse import ArgumentParser

from itembank.actions.parameters import hold_back
from itembank.actors import OPERATOR
from itembank.errors import name_some
from itembank.management.base import ItembankCommand, Options, Reply
from itembank.models import Run


class Command(ItembankCommand):
    help = "Keep the parameters that a run proposes for some items from becoming current."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("run", type=int)
        parser.add_argument("items", nargs="+", metavar="item")
        parser.add_argument("--reason", required=True)

    def act(self, options: Options) -> Reply:
        run, codes = OPERATOR.find(Run.objects.defer("result"), pk=options["run"]), sorted(set(options["items"]))
        hold_back(OPERATOR, run, codes, options["reason"])
        return Reply(f"Held back from {run}: {name_some(codes)}.", {"run": run.pk, "held_back": codes})
