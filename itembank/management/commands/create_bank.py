from argparse import ArgumentParser

from itembank.actions.banks import create_bank
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "Create an empty bank."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank", help="Its code: letters, digits, hyphens and underscores.")
        parser.add_argument("--name", default="", help="The name that pages show.")

    def act(self, options: Options) -> Reply:
        bank = create_bank(OPERATOR, options["bank"], options["name"])
        return Reply(f"Created the bank {bank}.", {"bank": bank.code})
