from argparse import ArgumentParser

from itembank.api.tokens import describe_token
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "List a bank's API tokens, without their secrets."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")

    def act(self, options: Options) -> Reply:
        bank = self.find_bank(options["bank"])
        tokens = list(bank.tokens.select_related("client").order_by("pk"))
        lines = [
            f"{token} ({', '.join(token.scopes)}), {token.state}, until {token.expires_at.date()}" for token in tokens
        ]
        return Reply("\n".join(lines) or f"{bank} has no tokens.", {"tokens": list(map(describe_token, tokens))})
