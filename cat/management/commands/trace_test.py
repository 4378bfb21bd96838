from argparse import ArgumentParser

from cat.pools.finding import find_pool
from cat.studies.commands import POOL_HELP
from cat.studies.trace import TraceSettings, trace_test
from itembank.actors import OPERATOR
from itembank.management.base import ItembankCommand, Options, Reply
from itembank.models import Exam
from itembank.validation import validated


class Command(ItembankCommand):
    help = "Show one simulated test: each item, why it was chosen, and the estimate after it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("exam")
        parser.add_argument("pool", nargs="?", help=POOL_HELP)
        parser.add_argument("--theta", type=float, required=True, help="The simulee's true ability.")
        parser.add_argument("--examinee", type=int, default=0, help="The simulee's number.")
        parser.add_argument("--seed", type=int, default=0)

    def act(self, options: Options) -> Reply:
        exam = OPERATOR.find(Exam.objects.all(), code=options["exam"])
        settings = validated(
            TraceSettings, {name: options[name] for name in TraceSettings.model_fields}, "The settings"
        )
        report, test = trace_test(OPERATOR, find_pool(OPERATOR, exam.bank, exam.code, options["pool"]), settings)
        lines = [
            f"{position:4} {step['item']} {step['score']} {step['theta']:7.3f} {step['se']:6.3f}  {step['reason']}"
            for position, step in enumerate(test["steps"], 1)
        ]
        return Reply("\n".join([*lines, report.summary.text]), test)
