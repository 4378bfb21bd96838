from cat.delivery.commands import StatusCommand
from itembank.actions.sittings import lift_hold


class Command(StatusCommand):
    help = "Let a held sitting go on, or its result be shown."
    action = staticmethod(lift_hold)
