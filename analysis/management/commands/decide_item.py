from argparse import ArgumentParser

from analysis.item_analysis.actions import decide, newest_statistics
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply
from itembank.models import Decision


class Command(ItembankCommand):
    help = "Approve an item despite its flags, hold back its proposed parameters, or send it to review."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("item")
        parser.add_argument("decision", choices=Decision.values)
        parser.add_argument("--reason", required=True)

    def act(self, options: Options) -> Reply:
        item = OPERATOR.find(self.find_bank(options["bank"]).items.all(), code=options["item"])
        statistics, decision = newest_statistics(item), Decision(options["decision"])
        decide(OPERATOR, statistics, decision, options["reason"])
        return Reply(
            f"{item}: {decision.label.lower()}.", {"item": item.code, "decision": decision, "run": statistics.run_id}
        )
