from cat.delivery.commands import AdministrationCommand
from itembank.actions.sittings import release_results
from itembank.actors import OPERATOR
from itembank.management.base import Options, Reply


class Command(AdministrationCommand):
    help = "Make an administration's provisional results final. Held sittings are passed over."

    def act(self, options: Options) -> Reply:
        count = release_results(OPERATOR, *self.find_sittings(options))
        return Reply(f"Results released: {count:,}.", {"released": count})
