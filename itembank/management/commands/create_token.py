from argparse import ArgumentParser

from itembank.actors import OPERATOR
from itembank.api.tokens import DEFAULT_DAYS, create_token, describe_token
from itembank.management.base import ItembankCommand, Options, Reply
from itembank.models.tokens import Scope


class Command(ItembankCommand):
    help = "Make an API token for one bank. It is shown once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("--scope", required=True, action="extend", nargs="+", choices=Scope.values)
        parser.add_argument("--name", default="", help="The system that will hold it.")
        parser.add_argument("--days", type=int, default=DEFAULT_DAYS, help="Until it expires (default %(default)s).")

    def act(self, options: Options) -> Reply:
        bank = self.find_bank(options["bank"])
        token, secret = create_token(OPERATOR, bank, options["scope"], name=options["name"], days=options["days"])
        if not options["json"]:
            note = f"Token {token.pk} expires on {token.expires_at.date()}. Copy it now: it cannot be shown again."
            self.stderr.write(note, style_func=str)
        return Reply(secret, {"token": secret, **describe_token(token)})
