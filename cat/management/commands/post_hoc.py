from argparse import ArgumentParser
from typing import Any

from cat.studies.commands import StudyCommand
from cat.studies.settings import POST_HOC
from cat.studies.typed import read_changes
from itembank.actions.filters import stored_selection
from itembank.actors import OPERATOR
from itembank.management.base import Options
from itembank.models import Bank


class Command(StudyCommand):
    help = "Replay candidates' real answers to a fixed form under an exam's adaptive rules."
    kind = POST_HOC
    settings = ("administration",)

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("administration")
        parser.add_argument("--change", action="append", default=[], help="Such as 'min_items = 30'. Repeatable.")
        parser.add_argument("--filter", help="A stored filter of sittings.")

    def typed(self, bank: Bank, options: Options) -> dict[str, Any]:
        selection = stored_selection(OPERATOR, bank, options["filter"])
        return {"changes": read_changes("\n".join(options["change"])), "selection": selection}
