from argparse import ArgumentParser

from analysis.forms.commands import FormCommand
from analysis.forms.drafts import open_draft
from itembank.errors import name_some
from itembank.management.base import Options, Reply
from itembank.models import Form


class Command(FormCommand):
    help = "List the items that could best take one item's place in a form."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("item")

    def act_on(self, form: Form, options: Options) -> Reply:
        found = open_draft(form).replacements(options["item"])
        lines = [f"{each.item}: " + (f"misses {name_some(each.breaks)}" if each.breaks else "fits") for each in found]
        return Reply("\n".join(lines) or "The bank has no item to put in its place.", {"replacements": found})
