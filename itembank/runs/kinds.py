"""What a kind of run provides, and the register of kinds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.module_loading import import_string
from pydantic import BaseModel, ConfigDict

from itembank.actors import Actor, Permission
from itembank.errors import Refusal
from itembank.models import Administration, Bank, Exam, Run
from itembank.reports.description import Report


class RunSettings(BaseModel):
    """What a run was asked to do. Things are named by their codes."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Job[Settings: RunSettings]:
    """`progress` takes the share done and the current step. It is cheap, and safe from any thread."""

    actor: Actor
    bank: Bank
    settings: Settings
    progress: Callable[[float, str], None]


@dataclass(frozen=True)
class Scope:
    """What a run is about, for lists and for the pages of its exam and administrations."""

    subject: str
    exam: Exam | None = None
    administrations: Sequence[Administration] = ()
    parent: Run | None = None


@dataclass(frozen=True)
class Outcome:
    """`result` is anything that `plain` takes. `store` writes further rows, in the transaction that ends the run."""

    result: Mapping[str, Any]
    input_hash: str
    warnings: Sequence[str] = ()
    store: Callable[[Run], None] | None = None


class Runner[Settings: RunSettings](ABC):
    settings_class: type[Settings]

    @abstractmethod
    def scope(self, job: Job[Settings]) -> Scope:
        """Look up what the settings name, refusing whatever can be refused quickly."""

    @abstractmethod
    def compute(self, job: Job[Settings]) -> Outcome:
        """Do the work. It runs outside any transaction, and writes nothing."""

    @abstractmethod
    def report(self, run: Run) -> Report:
        """Describe a finished run, from what it stored."""

    @abstractmethod
    def summary(self, run: Run) -> dict[str, Any]:
        """What a command prints with `--json`, beside the run's id."""

    def approve(self, actor: Actor, run: Run, choices: Mapping[str, Any]) -> Run:
        """Put the run's proposals in force, under the bank's lock, and return it or a run that replaces it."""
        raise Refusal(f"{run} proposes nothing to approve.")

    @property
    def can_approve(self) -> bool:
        return type(self).approve is not Runner.approve


@dataclass(frozen=True)
class RunKind:
    """Classes are dotted paths, so that registering a kind loads none of its mathematics."""

    name: str
    title: str
    description: str
    permission: Permission
    runner_path: str
    # A `StartForm`, for a kind that can be started from a page.
    start_form_path: str = ""
    # An `ApprovalForm`, for a kind whose approval involves choices.
    approval_form_path: str = ""
    # Such a report is only for those who may view candidates.
    names_candidates: bool = False

    @property
    def runner(self) -> Runner[Any]:
        return import_string(self.runner_path)()


RUN_KINDS: dict[str, RunKind] = {}


def register_kind(kind: RunKind) -> None:
    RUN_KINDS[kind.name] = kind
