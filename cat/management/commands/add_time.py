from argparse import ArgumentParser

from cat.delivery.commands import AdministrationCommand
from itembank.actions.sittings import add_time
from itembank.actors import OPERATOR
from itembank.management.base import Options, Reply


class Command(AdministrationCommand):
    help = "Give an administration's open sittings more time, as after an outage."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--minutes", type=float, required=True)
        parser.add_argument("--reason", required=True)

    def act(self, options: Options) -> Reply:
        count = add_time(OPERATOR, *self.find_sittings(options), minutes=options["minutes"], reason=options["reason"])
        return Reply(f"Sittings given more time: {count:,}.", {"sittings": count})
