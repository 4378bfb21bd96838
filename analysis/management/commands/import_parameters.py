from argparse import ArgumentParser
from pathlib import Path

from analysis.parameters.actions import import_parameters
from analysis.parameters.tables import read_parameters
from itembank.actors import OPERATOR
from itembank.management.base import Options, Reply, describe_run
from itembank.management.importing import ImportCommand


class Command(ImportCommand):
    help = "Propose item parameters from a table. They are taken to be on the bank's scale."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("file", type=Path, help="CSV or xlsx, with the columns item, model, a, b, c, b1, ...")
        parser.add_argument("--create-items", action="store_true", help="Add unknown codes as items held elsewhere.")
        parser.add_argument("--scaling-constant", type=float, metavar="D", help="1.7 for slopes on the normal metric.")
        parser.add_argument("--approve", action="store_true", help="Make the parameters current.")

    def act(self, options: Options) -> Reply:
        bank = self.find_bank(options["bank"])
        batch = read_parameters(options["file"], scaling_constant=options["scaling_constant"])
        done = import_parameters(
            OPERATOR, bank, batch, create_items=options["create_items"], approve=options["approve"]
        )
        warnings = done.run.warnings if done.created else []
        self.warn(warnings)
        data = vars(done) | {"run": done.run.pk, "approved": done.run.approved_at is not None, "warnings": warnings}
        if options["json"]:
            return Reply("", data)
        if done.created:
            return describe_run(done.run, as_json=False)
        state = "is approved" if done.run.approved_at else f"awaits approval: `itembank approve {done.run.pk}`"
        return Reply(f"These values were imported before. {done.run} {state}.", data)
