from argparse import ArgumentParser

from analysis.forms.actions import publish_form
from analysis.forms.commands import FormCommand, describe_form
from itembank.actors import OPERATOR
from itembank.management.base import Options, Reply
from itembank.models import Form


class Command(FormCommand):
    help = "Freeze a draft form that meets its blueprint."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--reason", default="", help="Why items with too few responses may be scored.")

    def act_on(self, form: Form, options: Options) -> Reply:
        publish_form(OPERATOR, form, reason=options["reason"])
        return describe_form(form)
