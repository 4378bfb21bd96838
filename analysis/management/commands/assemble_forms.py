from argparse import ArgumentParser

from analysis.assembly.goal import OBJECTIVES
from analysis.forms.commands import GoalCommand
from analysis.forms.kinds import FORM_ASSEMBLY


class Command(GoalCommand):
    help = "Assemble the best draft forms that meet a blueprint, or say why there are none."
    kind = FORM_ASSEMBLY
    settings = ("objective", "method", "gap", "name", "allow_unstable")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--objective", choices=list(OBJECTIVES), help="What makes a form best (information).")
        parser.add_argument("--method", choices=["solver", "birnbaum"])
        parser.add_argument("--gap", type=float, help="The share by which a form may fall short of the bound (0.01).")
        parser.add_argument("--name", help="Forms are coded NAME-1, NAME-2 and so on (the blueprint's code).")
        parser.add_argument("--allow-unstable", action="store_true", help="Score items that have too few responses.")
        super().add_arguments(parser)
