from argparse import ArgumentParser

from django.conf import settings

from itembank.accounts.actions import invite
from itembank.actors import OPERATOR
from itembank.errors import Refusal
from itembank.management.base import ItembankCommand, Options, Reply
from itembank.models import Role


class Command(ItembankCommand):
    help = "Invite someone to a bank. The link is emailed, or printed where email is not set up."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("email")
        parser.add_argument("roles", nargs="+", choices=Role.values)

    def act(self, options: Options) -> Reply:
        if not settings.SITE_URL:
            raise Refusal("Set ITEMBANK_URL to the site's address, so that the link can lead there.")
        bank, email = self.find_bank(options["bank"]), options["email"]
        link = invite(OPERATOR, bank, email, set(map(Role, options["roles"])), site=settings.SITE_URL)
        text = f"Give this link to {email}:\n{link}" if link else f"An invitation is on its way to {email}."
        return Reply(text, {"email": email, "link": link})
