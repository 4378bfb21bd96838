"""What the commands about sittings share."""

from argparse import ArgumentParser
from uuid import UUID

from django.db.models import QuerySet

from itembank.actors import OPERATOR, Actor
from itembank.management.base import ItembankCommand, Options, Reply
from itembank.models import Administration, Sitting


class SittingCommand(ItembankCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("sitting", type=UUID)

    def find_sitting(self, options: Options) -> Sitting:
        return OPERATOR.find(Sitting.objects.all(), pk=str(options["sitting"]))


class StatusCommand(SittingCommand):
    action: staticmethod[[Actor, Sitting, str], None]

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--reason", required=True)

    def act(self, options: Options) -> Reply:
        sitting = self.find_sitting(options)
        self.action(OPERATOR, sitting, options["reason"])
        return Reply(f"Sitting {sitting} is {sitting.status}.", {"sitting": str(sitting), "status": sitting.status})


class AdministrationCommand(ItembankCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("administration")
        parser.add_argument("--sitting", type=UUID, help="Only this one of its sittings.")

    def find_sittings(self, options: Options) -> tuple[Administration, QuerySet[Sitting] | None]:
        administrations = self.find_bank(options["bank"]).administrations.all()
        administration = OPERATOR.find(administrations, code=options["administration"])
        if options["sitting"] is None:
            return administration, None
        sitting = OPERATOR.find(administration.sittings.all(), pk=str(options["sitting"]))
        return administration, Sitting.objects.filter(pk=sitting.pk)
