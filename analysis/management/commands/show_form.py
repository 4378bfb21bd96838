from argparse import ArgumentParser

from analysis.forms.commands import FormCommand, describe_form
from itembank.errors import Refusal
from itembank.management.base import Options, Reply
from itembank.models import Form


class Command(FormCommand):
    help = "Say how a form stands against its blueprint, and how it measures."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--cut", type=float, help="By default, the passing standard.")

    def act_on(self, form: Form, options: Options) -> Reply:
        if not abs(options["cut"] or 0) <= 10:
            raise Refusal("The cut must be from -10 to 10.")
        return describe_form(form, options["cut"])
