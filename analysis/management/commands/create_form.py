from argparse import ArgumentParser

from analysis.forms.actions import copy_form, create_form
from analysis.forms.commands import describe_form
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "Start a draft form, empty or as a copy of another."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("form")
        parser.add_argument("--blueprint", help="The blueprint that it must meet to be published.")
        parser.add_argument("--copy", metavar="FORM")

    def act(self, options: Options) -> Reply:
        bank, code = self.find_bank(options["bank"]), options["form"]
        blueprint = OPERATOR.find(bank.blueprints.all(), code=options["blueprint"]) if options["blueprint"] else None
        if options["copy"]:
            form = copy_form(OPERATOR, OPERATOR.find(bank.forms.all(), code=options["copy"]), code, blueprint=blueprint)
        else:
            form = create_form(OPERATOR, bank, code, {}, blueprint=blueprint)
        return describe_form(form)
