from argparse import ArgumentParser

from analysis.linking.designs import designs_report, possible_designs
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "List the designs by which the stored data could link an administration to the bank's scale."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("administration")

    def act(self, options: Options) -> Reply:
        bank = self.find_bank(options["bank"])
        administration = OPERATOR.find(bank.administrations.all(), code=options["administration"])
        designs = possible_designs(OPERATOR, administration)
        lines = [f"  {' '.join([each.design, *each.through])} ({each.count:,}): {each.how}" for each in designs]
        return Reply("\n".join([designs_report(administration, designs).summary.text, *lines]), {"designs": designs})
