from cat.delivery.commands import StatusCommand
from itembank.actions.sittings import hold_sitting


class Command(StatusCommand):
    help = "Stop an open sitting, or withhold a finished one's result, until the hold is lifted."
    action = staticmethod(hold_sitting)
