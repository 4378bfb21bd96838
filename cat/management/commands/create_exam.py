from argparse import ArgumentParser
from pathlib import Path

from cat.engine.rules import Rules
from cat.pools.actions import create_exam
from cat.pools.rules import exam_rules
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply


class Command(ItembankCommand):
    help = "Create an adaptive exam from a TOML file of rules. Repeating it with changed rules adds a version."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("exam")
        parser.add_argument("rules", type=Path, metavar="RULES.toml")

    def act(self, options: Options) -> Reply:
        rules = Rules.from_toml(options["rules"].read_bytes())
        version, created = create_exam(OPERATOR, self.find_bank(options["bank"]), options["exam"], rules)
        exam, cut = version.exam, exam_rules(version.exam).cut
        text = f"{exam} {'now has' if created else 'already has'} these rules, as version {version.number}."
        if cut != rules.cut:
            text += f" Its cut stays at {cut:g}, the passing standard approved since the file's cut was set."
        return Reply(text, {"exam": exam.code, "version": version.number, "created": int(created), "cut": cut})
