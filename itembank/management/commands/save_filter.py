from argparse import ArgumentParser
from collections import defaultdict

from itembank.actions.filters import save_filter
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply
from itembank.selection import Selection
from itembank.validation import validated


class Command(ItembankCommand):
    help = "Store a choice of sittings, for the --filter option of any analysis."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("filter", help="The filter's code.")
        parser.add_argument("--since", metavar="YYYY-MM-DD", help="The first day to keep.")
        parser.add_argument("--until", metavar="YYYY-MM-DD", help="The last day to keep.")
        parser.add_argument("--first-attempts", action="store_true")
        parser.add_argument(
            "--where",
            nargs=2,
            action="append",
            default=[],
            metavar=("ATTRIBUTE", "VALUE"),
            help="Keep candidates with this value. Repeat it for other values or attributes.",
        )

    def act(self, options: Options) -> Reply:
        attributes = defaultdict(list)
        for name, value in options["where"]:
            attributes[name].append(value)
        conditions = {name: options[name] for name in ("since", "until", "first_attempts")}
        selection = validated(Selection, {**conditions, "attributes": attributes}, "The conditions")
        stored = save_filter(OPERATOR, self.find_bank(options["bank"]), options["filter"], selection)
        return Reply(f"The filter {stored} keeps: {selection}.", {"filter": stored.code, **stored.conditions})
