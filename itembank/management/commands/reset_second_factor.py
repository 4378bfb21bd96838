from argparse import ArgumentParser

from django.contrib.auth.models import User

from itembank.accounts.actions import reset_second_factor
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "Remove a person's authenticator app and recovery codes, so that they can set up new ones."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def act(self, options: Options) -> Reply:
        user = OPERATOR.find(User.objects.all(), username=options["username"])
        reset_second_factor(OPERATOR, user)
        return Reply(f"{user} has no second factor now.", {"username": user.username})
