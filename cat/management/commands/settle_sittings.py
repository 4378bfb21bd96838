from cat.delivery.jobs import settle_sittings
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "Expire sittings and release results by rule, as the worker does each minute."

    def act(self, options: Options) -> Reply:
        counts = settle_sittings()
        return Reply("Sittings expired: {expired:,}. Results released: {released:,}.".format(**counts), counts)
