from argparse import ArgumentParser
from pathlib import Path

from itembank.actions.form_import import import_form
from itembank.actors import OPERATOR
from itembank.exchange.item_tables import read_roles
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "Freeze a fixed form from a list of the bank's items."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("form")
        parser.add_argument("file", type=Path, help="CSV or xlsx, with the column item, and optionally role, position.")
        parser.add_argument("--reason", default="", help="Why parameters from too few responses may be used.")

    def act(self, options: Options) -> Reply:
        bank, roles = self.find_bank(options["bank"]), read_roles(options["file"])
        form, created = import_form(OPERATOR, bank, options["form"], roles, reason=options["reason"])
        return Reply(
            f"The form {form} {'is' if created else 'was already'} frozen with {len(roles):,} items.",
            {"form": form.code, "items": len(roles), "created": int(created), "content_hash": form.content_hash},
        )
