from argparse import ArgumentParser

from analysis.item_analysis.actions import runs_to_repeat
from analysis.item_analysis.wording import key_in_force
from itembank.actions.scoring_rules import correct_key
from itembank.actors import OPERATOR
from itembank.errors import Refusal
from itembank.management.base import ItembankCommand, Options, Reply
from itembank.models import Remedy, Run
from itembank.runs.lifecycle import run_now


class Command(ItembankCommand):
    help = "Record a correction to an item's key. Every later analysis and score applies it to the raw answers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("item")
        parser.add_argument("keys", nargs="*", metavar="key", help="The right answer, or several to accept.")
        remedy = parser.add_mutually_exclusive_group()
        for flag, words in ((Remedy.CREDIT_ALL, "Give everyone full credit."), (Remedy.DROP, "Count it in no score.")):
            remedy.add_argument(f"--{flag}", dest="remedy", action="store_const", const=flag, help=words)
        parser.add_argument("--reason", required=True)
        parser.add_argument("--revision", type=int, metavar="N", help="An earlier revision that differs in substance.")
        parser.add_argument("--rerun", action="store_true", help="Analyse and score its administrations again.")

    def act(self, options: Options) -> Reply:
        bank, keys = self.find_bank(options["bank"]), options["keys"]
        item = OPERATOR.find(bank.items.all(), code=options["item"])
        revision = item.live or item.latest
        if revision is None or options["revision"] is not None:
            revision = OPERATOR.find(item.revisions.all(), number=options["revision"])
        remedy = options["remedy"] or (Remedy.SEVERAL_KEYS if len(keys) > 1 else Remedy.REKEY)
        rule = correct_key(OPERATOR, revision, remedy, keys=keys, reason=options["reason"])
        earlier = runs_to_repeat(revision)
        repeats = {run: self._repeat(run) for run in earlier} if options["rerun"] else {}
        done, stale = [run for run in repeats.values() if run], [run for run in earlier if not repeats.get(run)]
        lines = [f"The key of {item} is now: {key_in_force(revision)}."]
        for words, runs in (("Done again", done), ("Out of date", stale)):
            lines += [f"{words}: {run.kind} of {run.subject} (run {run.pk})." for run in runs]
        ids = {"runs": [run.pk for run in done], "out_of_date": [run.pk for run in stale]}
        return Reply("\n".join(lines), {"item": item.code, "rule": rule.pk, "remedy": remedy, "keys": rule.keys, **ids})

    def _repeat(self, run: Run) -> Run | None:
        """The correction stands even if a run can no longer be done."""
        try:
            with self.progress() as progress:
                return run_now(OPERATOR, run.bank, run.kind, run.settings, progress=progress)
        except Refusal as refusal:
            self.stderr.write(f"{run} could not be done again. {refusal}")
            return None
