from argparse import ArgumentParser
from typing import Any

from analysis.linking.kinds import JOINT_LINK
from itembank.management.base import Options, RunCommand
from itembank.models import Bank


class Command(RunCommand):
    help = "Link several stored calibrations to one scale at once, by least squares."
    kind = JOINT_LINK

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument(
            "runs", nargs="+", type=int, metavar="run", help="With no scale yet, the first is the base."
        )
        parser.add_argument("--flagged-anchors", choices=["keep", "drop"])
        parser.add_argument(
            "--exclude-anchor", dest="exclude", action="append", metavar="ITEM", help="Leave this item out of the link."
        )
        parser.add_argument("--approve", action="store_true", help="Approve it, if nothing is in doubt.")
        super().add_arguments(parser)

    def request(self, options: Options) -> tuple[Bank, dict[str, Any]]:
        return self.find_bank(options["bank"]), {name: options[name] for name in ("runs", "exclude", "flagged_anchors")}
