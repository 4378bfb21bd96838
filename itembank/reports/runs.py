"""A run's report, with its warnings, and the record of where it came from."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from itembank.actors import Actor, Permission
from itembank.errors import Refusal
from itembank.models import Run, RunStatus
from itembank.reports.description import Facts, Report, Section, Table, Text
from itembank.runs.kinds import RUN_KINDS


def kind_title(kind: str) -> str:
    return RUN_KINDS[kind].title if kind in RUN_KINDS else kind


def reading_permission(kind: str) -> Permission:
    names_candidates = kind in RUN_KINDS and RUN_KINDS[kind].names_candidates
    return Permission.VIEW_CANDIDATES if names_candidates else Permission.VIEW


def run_report(run: Run) -> Report:
    if run.status != RunStatus.DONE:
        raise Refusal(f"{run} is {run.status}, so it has no report.")
    report = RUN_KINDS[run.kind].runner.report(run)
    warnings = [Section("Warnings", [Text(text, "caution") for text in run.warnings])] if run.warnings else []
    return Report(report.title, report.summary, [*warnings, *report.sections])


def provenance(run: Run, about: Sequence[tuple[str, Any]] = ()) -> Section:
    facts = [
        ("Run", str(run.pk)),
        ("Kind", kind_title(run.kind)),
        ("Bank", run.bank.code),
        *about,
        ("Started by", Actor(run.started_by).name),
        ("Started (UTC)", run.created_at),
        ("Ended (UTC)", run.finished_at),
        ("Approved by", run.approved_by),
        ("Approved (UTC)", run.approved_at),
        ("Itembank version", run.version),
        ("Input hash (SHA-256)", run.input_hash),
    ]
    settings = Table("Settings", ["Name", "Value"], list(flattened(run.settings)))
    return Section("Provenance", [Facts([fact for fact in facts if fact[1]]), *([settings] if settings.rows else [])])


def flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each value that is set, as text, under its dotted name."""
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{name}.")
        elif isinstance(value, list) and value and all(isinstance(each, Mapping) for each in value):
            yield from flattened({str(number): each for number, each in enumerate(value, 1)}, f"{prefix}{name}.")
        elif value not in (None, "", []):
            yield prefix + name, ", ".join(map(_text, value if isinstance(value, list) else [value]))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
