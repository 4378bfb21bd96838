from argparse import ArgumentParser

from analysis.forms.commands import GoalCommand
from analysis.forms.kinds import SHORTFALLS
from itembank.management.base import Options, Reply
from itembank.models import Run


class Command(GoalCommand):
    help = "Find what the bank lacks for a blueprint and a target, and keep it as writing needs."
    kind = SHORTFALLS
    settings = ("survival", "bands")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--survival", type=float, help="The share of new items that survives pretesting (0.7).")
        parser.add_argument("--bands", type=float, nargs="+", help="Edges of the difficulty bands (-2.5 to 2.5 by 1).")
        super().add_arguments(parser)

    def describe(self, run: Run, options: Options) -> Reply:
        reply = super().describe(run, options)
        needs = [" and ".join([f"  Write {need}", *need.conditions]) for need in run.writing_needs.all()]
        return Reply("\n".join([*needs, reply.text]), reply.data)
