from argparse import ArgumentParser

from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply, describe_run
from itembank.models import Run
from itembank.runs.lifecycle import approve_run


class Command(ItembankCommand):
    help = "Put in force what a run proposes: parameters, a passing standard or a conversion table."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("run", type=int)
        parser.add_argument(
            "--flagged-anchors",
            choices=["keep", "drop"],
            help="What to do about a link's flagged anchors. `drop` makes a relinked run and approves that.",
        )
        parser.add_argument("--reason", help="Recorded with the approval.")

    def act(self, options: Options) -> Reply:
        choices = {name: options[name] for name in ("flagged_anchors", "reason") if options[name]}
        run = approve_run(OPERATOR, OPERATOR.find(Run.objects.all(), pk=options["run"]), **choices)
        return describe_run(run, as_json=options["json"])
