from cat.delivery.commands import StatusCommand
from itembank.actions.sittings import void_sitting


class Command(StatusCommand):
    help = "Leave a sitting out of every later analysis and result. Its answers are kept."
    action = staticmethod(void_sitting)
