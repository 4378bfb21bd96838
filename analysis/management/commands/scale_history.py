from argparse import ArgumentParser

from analysis.linking.history import scale_history
from analysis.linking.history_report import history_summary, history_verdict
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "List every link from a bank's first parameters on, with the error accumulated at the cut."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")

    def act(self, options: Options) -> Reply:
        history = scale_history(OPERATOR, self.find_bank(options["bank"]))
        lines = [history_verdict(history).text, "   Run  Date         Slope  Intercept  Error  Data"]
        for stage, standing in history:
            link = f"{stage.link.slope:6.3f}  {stage.link.intercept:9.3f}" if stage.link else ""
            lines.append(f"{stage.run:6}  {stage.day}  {link:17}  {standing.accumulated_error:.3f}  {stage.subject}")
        return Reply("\n".join(lines), history_summary(history))
