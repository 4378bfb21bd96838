from argparse import ArgumentParser
from typing import Any

from analysis.calibration.settings import KIND
from analysis.irt.linking.methods import CALIBRATION_METHODS, GROUP_DESIGNS
from analysis.linking.approval import relink_settings
from analysis.linking.choices import LinkChoices
from itembank.actors import OPERATOR
from itembank.management.base import Options, RunCommand
from itembank.models import Bank, Run


class Command(RunCommand):
    help = "Link a stored calibration to the bank's scale again, as a new run. A choice not given stays as it was."
    kind = KIND

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("run", type=int)
        parser.add_argument("--method", "--link", type=str.lower, choices=CALIBRATION_METHODS)
        parser.add_argument("--flagged-anchors", choices=["keep", "drop"])
        parser.add_argument(
            "--exclude-anchor", dest="exclude", action="append", metavar="ITEM", help="Give this item new values."
        )
        parser.add_argument("--common-items", choices=["keep", "average"], help="What becomes of the anchors' values.")
        parser.add_argument("--design", choices=GROUP_DESIGNS, help="Link through candidates, not through items.")
        parser.add_argument("--through", metavar="ADMINISTRATION", help="With --design: one on the bank's scale.")
        parser.add_argument("--reason", help="Recorded with the choice.")
        parser.add_argument("--approve", action="store_true", help="Approve it, if nothing is in doubt.")
        super().add_arguments(parser)

    def request(self, options: Options) -> tuple[Bank, dict[str, Any]]:
        run = OPERATOR.find(Run.objects.all(), pk=options["run"])
        given = {name: options[name] for name in LinkChoices.model_fields if options[name] is not None}
        return run.bank, relink_settings(run, given)
