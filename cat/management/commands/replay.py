from rich.console import Console
from rich.table import Table
from rich.text import Text

from cat.delivery.commands import SittingCommand
from cat.delivery.replay import replay
from itembank.actors import OPERATOR
from itembank.management.base import Options, Reply

_COLUMNS = ("position", "item", "revision", "role", "score", "theta", "se", "parameter_version", "run")


class Command(SittingCommand):
    help = "Work a live sitting out again from its record, and trace each item to its revision and calibration."

    def act(self, options: Options) -> Reply:
        sitting = self.find_sitting(options)
        again = replay(OPERATOR, sitting)
        OPERATOR.record(sitting.administration.bank, "view sitting", sitting)
        table, console = Table(*_COLUMNS, box=None), Console(width=200, no_color=True)
        for step in again.steps:
            table.add_row(*(_cell(getattr(step, name)) for name in _COLUMNS))
        with console.capture() as shown:
            console.print(table)
        verdict = "\n".join(["The replay differs.", *again.differences]) if again.differences else "The replay matches."
        data = {"sitting": sitting.pk, "matches": again.matches, "differences": again.differences, "steps": again.steps}
        return Reply(shown.get() + verdict, data)


def _cell(value: object) -> Text:
    return Text("" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value))
