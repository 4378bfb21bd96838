from argparse import ArgumentParser
from pathlib import Path

from cat.delivery.form_rules import FormRules
from cat.delivery.openings import open_form
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "Let candidates sit a published form through the delivery API."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("form")
        parser.add_argument("administration", help="Its sittings gather under this code.")
        parser.add_argument("--rules", type=Path, metavar="RULES.toml", help="Dates, time limits, retakes and release.")

    def act(self, options: Options) -> Reply:
        form = OPERATOR.find(self.find_bank(options["bank"]).forms.all(), code=options["form"])
        rules = FormRules.from_toml(options["rules"].read_bytes() if options["rules"] else "")
        opening = open_form(OPERATOR, form, options["administration"], rules)
        data = {"form": form.code, "administration": opening.administration.code, "rules": opening.rules}
        return Reply(f"Sittings of {form} will gather in {opening.administration}.", data)
