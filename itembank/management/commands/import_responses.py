from argparse import ArgumentParser
from dataclasses import asdict
from datetime import date
from pathlib import Path

from itembank.actions.response_import import import_responses
from itembank.actors import OPERATOR
from itembank.exchange.response_tables import read_response_files
from itembank.management.base import Options, Reply
from itembank.management.importing import ImportCommand


class Command(ImportCommand):
    help = "Store an administration's responses from a table with a row per candidate and a column per item."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("administration")
        parser.add_argument(
            "file", type=Path, help="Cells are scores or letters; - is omitted, NR not reached, empty not presented."
        )
        parser.add_argument("--create-items", action="store_true", help="Add unknown codes as items held elsewhere.")
        parser.add_argument("--candidates", type=Path, metavar="FILE", help="Candidates' attributes and attempts.")
        parser.add_argument("--roles", type=Path, metavar="FILE", help="item,status: which items are pretest.")
        parser.add_argument("--times", type=Path, metavar="FILE", help="Seconds, laid out as the responses are.")
        parser.add_argument("--form", help="The frozen form that was sat.")
        parser.add_argument("--adaptive", action="store_true", help="The sittings were adaptive.")
        parser.add_argument("--exam", help="The adaptive exam that was sat.")
        parser.add_argument("--date", type=date.fromisoformat, metavar="YYYY-MM-DD", help="By default, today.")
        parser.add_argument("--not-reached", choices=["trailing"], help="Take a row's closing run of - as not reached.")

    def act(self, options: Options) -> Reply:
        bank = self.find_bank(options["bank"])
        form = OPERATOR.find(bank.forms.all(), code=options["form"]) if options["form"] else None
        exam = OPERATOR.find(bank.exams.all(), code=options["exam"]) if options["exam"] else None
        batch = read_response_files(
            options["file"], **{name: options[name] for name in ("candidates", "roles", "times")}
        )
        done = import_responses(
            OPERATOR,
            bank,
            options["administration"],
            batch,
            create_items=options["create_items"],
            form=form,
            exam=exam,
            adaptive=options["adaptive"],
            held_on=options["date"],
            trailing_not_reached=bool(options["not_reached"]),
        )
        self.warn(done.warnings)
        return Reply(str(done), asdict(done))
