from argparse import ArgumentParser

from django.db import transaction

from analysis.forms.actions import edit_form, replace_unusable
from analysis.forms.commands import FormCommand, describe_form
from itembank.actors import OPERATOR
from itembank.errors import Refusal
from itembank.management.base import Options, Reply
from itembank.models import Form


class Command(FormCommand):
    help = "Remove, swap, add and move a draft form's items, in that order."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--remove", nargs="+", action="extend", default=[], metavar="ITEM")
        parser.add_argument("--swap", nargs=2, action="append", default=[], metavar=("OLD", "NEW"))
        parser.add_argument("--add", nargs="+", action="extend", default=[], metavar="ITEM")
        parser.add_argument("--move", nargs=2, action="append", default=[], metavar=("ITEM", "POSITION"))
        parser.add_argument(
            "--replace-unusable", action="store_true", help="First replace blocked, resting and retired items."
        )

    def act_on(self, form: Form, options: Options) -> Reply:
        if not all(position.isdecimal() for _, position in options["move"]):
            raise Refusal("A position is a whole number, from 1.")
        move = {item: int(position) for item, position in options["move"]}
        with transaction.atomic():
            if options["replace_unusable"]:
                replace_unusable(OPERATOR, form)
            edit_form(
                OPERATOR, form, remove=options["remove"], swap=dict(options["swap"]), add=options["add"], move=move
            )
        return describe_form(form)
