from argparse import ArgumentParser

from itembank.actors import OPERATOR
from itembank.api.tokens import describe_token, revoke_token
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "Revoke an API token, from its next request."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("id", type=int, help="As `list_tokens` shows it.")

    def act(self, options: Options) -> Reply:
        token = OPERATOR.find(self.find_bank(options["bank"]).tokens.all(), pk=options["id"])
        revoke_token(OPERATOR, token)
        return Reply(f"Token {token.pk} is revoked.", describe_token(token))
