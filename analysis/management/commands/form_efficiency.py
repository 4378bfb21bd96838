from argparse import ArgumentParser

from analysis.forms.commands import FormCommand
from analysis.forms.measurement import content_codes, efficiencies
from itembank.actors import OPERATOR
from itembank.management.base import Options, Reply
from itembank.models import Form

_WHOLE_THETAS = slice(10, -10, 10)


class Command(FormCommand):
    help = "Give the relative efficiency of eight revisions of a form, and of the form against another."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--against", metavar="FORM")
        parser.add_argument("--content", metavar="CODE", help="The group that revision 5 replaces (the largest).")
        parser.add_argument("--scoring", choices=["pattern", "raw"], default="pattern")

    def act_on(self, form: Form, options: Options) -> Reply:
        against = OPERATOR.find(form.bank.forms.all(), code=options["against"]) if options["against"] else None
        content = options["content"] or next(iter(content_codes(form)), "")
        found = efficiencies(form, against, content, options["scoring"])
        rows = {"Theta": found["theta"]} | ({f"Against {against}": found["relative_efficiency"]} if against else {})
        lines = [
            f"{name:<40}" + "".join(f"{value:7.2f}" for value in values[_WHOLE_THETAS])
            for name, values in (rows | found["what_ifs"]).items()
        ]
        return Reply("\n".join(lines), found)
