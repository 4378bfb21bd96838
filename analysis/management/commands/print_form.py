from argparse import ArgumentParser
from pathlib import Path

from analysis.forms.commands import FormCommand
from analysis.forms.printing import print_form
from itembank.actors import OPERATOR
from itembank.management.base import Options, Reply, check_writable
from itembank.models import Form


class Command(FormCommand):
    help = "Save a form's booklet, or its key, as an HTML file that is ready to print."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument("--key", action="store_true", help="Save the key and not the booklet.")

    def act_on(self, form: Form, options: Options) -> Reply:
        check_writable(options["file"])
        options["file"].write_text(print_form(OPERATOR, form, "key" if options["key"] else "booklet"), encoding="utf-8")
        return Reply(f"Saved {options['file']}.", {"file": str(options["file"])})
