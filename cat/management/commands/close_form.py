from argparse import ArgumentParser

from cat.delivery.openings import close_form
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "Let no more sittings of a form start. Those that are open go on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("form")

    def act(self, options: Options) -> Reply:
        form = OPERATOR.find(self.find_bank(options["bank"]).forms.all(), code=options["form"])
        close_form(OPERATOR, form)
        return Reply(f"{form} is closed.", {"form": form.code})
