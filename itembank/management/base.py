"""What every command shares: `--json`, refusals without a traceback, and progress on standard error."""

import json
import os
from abc import ABC, abstractmethod
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from itembank.actors import OPERATOR
from itembank.errors import Refusal
from itembank.guards.install import is_migrated
from itembank.models import Bank, Run
from itembank.plain import plain
from itembank.runs import lifecycle
from itembank.runs.kinds import RUN_KINDS

Options = Mapping[str, Any]


@dataclass(frozen=True)
class Reply:
    """What a command says to a person, and to a program with `--json`."""

    text: str
    data: Mapping[str, Any]


class ItembankCommand(BaseCommand, ABC):
    """Acts as the machine's operator."""

    # Django's checks would load every page before each command.
    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--no-color",
        "--force-color",
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> Any:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="Print one JSON object on standard output.")
        return parser

    @abstractmethod
    def act(self, options: Options) -> Reply: ...

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            check_migrated()
            reply = self.act(options)
        except Refusal as refusal:
            self._refuse(refusal, options)
        except CommandError as error:
            self._refuse(Refusal(str(error)), options)
        except OSError as error:
            self._refuse(Refusal(f"{error.filename or 'File error'}: {error.strerror}"), options)
        self.stdout.write(json.dumps(plain(reply.data)) if options["json"] else reply.text)

    def _refuse(self, refusal: Refusal, options: Options) -> NoReturn:
        if options["json"]:
            self.stdout.write(json.dumps({"error": refusal.message, "problems": plain(refusal.problems)}))
        raise CommandError(str(refusal)) from None

    def find_bank(self, code: str) -> Bank:
        return OPERATOR.find(Bank.objects.all(), code=code)

    @contextmanager
    def progress(self) -> Iterator[lifecycle.Progress]:
        """A bar on a terminal, and in a pipe or log a line for each tenth of the work."""
        console = Console(stderr=True)
        if not console.is_terminal:
            yield self._progress_lines()
            return
        columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
        with Progress(*columns, console=console, transient=True) as bar:
            task = bar.add_task("Starting", total=1)
            yield lambda share, step: bar.update(task, completed=share, description=step)

    def _progress_lines(self) -> lifecycle.Progress:
        reached = -1

        def write(share: float, step: str) -> None:
            nonlocal reached
            if (tenth := int(share * 10)) > reached:
                reached = tenth
                self.stderr.write(f"{share:4.0%} {step}", style_func=str)

        return write


class RunCommand(ItembankCommand):
    """Starts one kind of run. A subclass that adds `--approve` has the run approved when it is done."""

    kind: str

    def add_arguments(self, parser: ArgumentParser) -> None:
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument("--background", action="store_true", help="Queue the run for a worker.")
        mode.add_argument("--html", type=Path, metavar="FILE", help="Save the report as one HTML file.")

    @abstractmethod
    def request(self, options: Options) -> tuple[Bank, dict[str, Any]]:
        """The bank and the run's settings. A setting that is None takes its default."""

    def act(self, options: Options) -> Reply:
        bank, asked = self.request(options)
        settings = {name: value for name, value in asked.items() if value is not None}
        approve = options.get("approve", False)
        if options["background"]:
            run = lifecycle.queue_run(OPERATOR, bank, self.kind, settings, approve=approve)
            return Reply(f"{run} is queued.", {"run": run.pk, "status": run.status})
        if options["html"]:
            check_writable(options["html"])
        with self.progress() as progress:
            run = lifecycle.run_now(OPERATOR, bank, self.kind, settings, approve=approve, progress=progress)
        if options["html"]:
            # Imported here so that only a command that saves a report loads the templates.
            from itembank.reports.files import save_report

            save_report(OPERATOR, run, options["html"], "html")
        return self.describe(run, options)

    def describe(self, run: Run, options: Options) -> Reply:
        for warning in filter(None, [*run.warnings, run.message]):
            self.stderr.write(warning, style_func=self.style.WARNING)
        return describe_run(run, as_json=options["json"])


def check_migrated() -> None:
    try:
        migrated = is_migrated()
    except OperationalError as error:
        raise CommandError(f"Cannot reach the database: {error}") from None
    if not migrated:
        raise CommandError("The database is not up to date. Run `itembank migrate` first.")


def check_writable(path: Path) -> None:
    """Refuse before the work is done and stored, not after."""
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise Refusal(f"{path} cannot be written.")


def describe_run(run: Run, *, as_json: bool) -> Reply:
    runner = RUN_KINDS[run.kind].runner
    approval = {"approved": run.approved_at is not None} if runner.can_approve else {}
    if as_json:
        notes = {"warnings": run.warnings} | ({"waiting": run.message} if run.message else {})
        return Reply("", {"run": run.pk, **runner.summary(run), **approval, **notes})
    state = "is stored"
    if approval:
        state = "is approved" if run.approved_at else f"awaits approval: `itembank approve {run.pk}`"
    return Reply(f"{runner.report(run).summary.text}\n{run} {state}.", {})
