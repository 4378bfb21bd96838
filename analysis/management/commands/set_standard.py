from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.scoring.files import read_ratings
from analysis.scoring.reporting import SCALE_FIELDS, read_levels
from itembank.actions.filters import stored_selection
from itembank.actors import OPERATOR
from itembank.management.base import Options, RunCommand
from itembank.models import Bank


class Command(RunCommand):
    help = "Propose a dated passing standard, from Angoff ratings, bookmarks or a cut that the board has chosen."
    kind = "standard"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("ratings", type=Path, nargs="?", help="Angoff: judge,item,rating. Bookmark: judge,page.")
        parser.add_argument("--form", help="The form that was judged. Bookmarks need it.")
        parser.add_argument("--response-probability", type=float, metavar="P", help="For bookmarks. Default: 2/3.")
        parser.add_argument("--cut", type=float, metavar="THETA", help="The board's choice, in place of the panel's.")
        parser.add_argument("--from", dest="effective_from", metavar="DATE", help="Its first day. Default: today.")
        parser.add_argument("--exam", help="The adaptive exam that it is for. Default: the bank's fixed forms.")
        parser.add_argument("--administration", help="Show the pass rate that would follow in this one.")
        parser.add_argument("--filter", help="A stored filter of that administration's sittings.")
        parser.add_argument("--level", action="append", default=[], metavar="NAME=THETA", help="A performance level.")
        parser.add_argument("--approve", action="store_true", help="Put the standard in force.")
        scale = parser.add_argument_group("reported scale", "What you leave out stays. A first scale is 50 + 10 theta.")
        for name in SCALE_FIELDS:
            scale.add_argument(f"--{name}", type=float)
        scale.add_argument("--passing-score", type=float, help="Set the intercept so that the cut is shown as this.")
        super().add_arguments(parser)

    def request(self, options: Options) -> tuple[Bank, dict[str, Any]]:
        bank = self.find_bank(options["bank"])
        names = ("form", "response_probability", "cut", "effective_from", "exam", "administration", "passing_score")
        return bank, {
            **{name: options[name] for name in names},
            **(read_ratings(options["ratings"]) if options["ratings"] else {}),
            "scale": {name: options[name] for name in SCALE_FIELDS if options[name] is not None},
            "levels": read_levels(options["level"]),
            "selection": stored_selection(OPERATOR, bank, options["filter"]),
        }
