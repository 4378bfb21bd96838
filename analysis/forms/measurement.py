"""How well a form measures, alone and beside another, as blocks for a page and figures for a command."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from analysis import assembly, irt
from analysis.forms.assembly_report import THETA
from analysis.forms.drafts import open_draft
from analysis.forms.settings import cut_in_force
from analysis.loading.parameters import load_frozen
from itembank.errors import Refusal
from itembank.models import Form, ItemRole
from itembank.reports.description import Chart, Facts, Guide, Series, Table, Tone

CHART_TITLES = ("Test information", "Standard error", "Expected score distribution")
# Errors grow without limit in the tails, and would flatten the part of the curve that matters.
_LARGEST_ERROR_DRAWN = 1.5
_MOST_BARS = 41


def scored_items(form: Form) -> irt.Items:
    """A published form's items with the parameters that it was frozen with; a draft's with the current ones."""
    items = load_frozen(form).items if form.frozen_at else open_draft(form).scored
    if form.frozen_at and len(items) < form.entries.exclude(role=ItemRole.PRETEST).count():
        raise Refusal(f"{form} was published before all of its scored items had parameters.")
    return items


def default_cut(form: Form) -> float:
    """The passing standard; failing that, the middle of the points that the form was assembled for; or 0."""
    cut = cut_in_force(form.bank)
    aimed_at = form.run.settings.get("theta") if form.run else None
    return cut if cut is not None else float(np.mean(aimed_at or 0.0))


def profile_facts(profile: assembly.FormProfile, other: assembly.FormProfile | None = None) -> Facts:
    relative = [("Efficiency at the cut", profile.information_at_cut / other.information_at_cut)] if other else []
    return Facts(
        [
            ("Information at the cut", f"{profile.information_at_cut:.2f}"),
            ("Error at the cut", profile.error_at_cut),
            ("Pass rate", f"{profile.pass_rate:.1%}"),
            ("Raw score to pass", f"{profile.raw_cut} of {len(profile.score_distribution) - 1}"),
            ("Mean raw score", f"{profile.mean_score:.1f}"),
            ("Reliability", profile.reliability),
            *relative,
        ]
    )


def profile_charts(profiles: Mapping[str, assembly.FormProfile], cut: float) -> list[Chart]:
    """The first profile is drawn solid, and any other dashed."""
    information, error, scores = [], [], []
    for number, (name, profile) in enumerate(profiles.items()):
        style: Any = "dashed" if number else "line"
        drawn = np.where(profile.error <= max(_LARGEST_ERROR_DRAWN, 2 * profile.error.min()), profile.error, np.nan)
        information.append(Series(name, profile.theta, profile.information, style))
        error.append(Series(name, profile.theta, drawn, style))
        shares = profile.score_distribution
        scores.append(
            Series(name, np.arange(len(shares)), 100 * shares, style if number or len(shares) > _MOST_BARS else "bars")
        )
    at_cut, to_pass = Guide("x", cut, "Cut"), Guide("x", next(iter(profiles.values())).raw_cut - 0.5, "Pass")
    return [
        Chart(CHART_TITLES[0], "Theta", "Information", information, [at_cut]),
        Chart(CHART_TITLES[1], "Theta", "Standard error", error, [at_cut]),
        Chart(CHART_TITLES[2], "Raw score", "Candidates (%)", scores, [to_pass]),
    ]


def checks_table(title: str, checks: Iterable[Mapping[str, Any]], rows: Iterable[Mapping[str, Any]] = ()) -> Table:
    """Unmet constraints come first. `rows` are the blueprint's, for their conditions."""
    covers = {row["constraint"]: row["condition"] or row["attribute"] for row in rows}
    ordered = sorted(checks, key=lambda check: check["met"])
    cells = [[c["constraint"], covers.get(c["constraint"]), c["needs"], c["has"], c["met"]] for c in ordered]
    tones: list[Tone] = ["neutral" if check["met"] else "bad" for check in ordered]
    return Table(title, ["Constraint", "Covers", "Needs", "Has", "Met"], cells, tones=tones)


def efficiencies(form: Form, against: Form | None, content: str, scoring: Any) -> dict[str, Any]:
    """Over `THETA`: the form's efficiency relative to `against`, and that of each what-if revision relative to it."""
    items = scored_items(form)
    group = _items_in(form, content) if content else ()
    return {
        "theta": THETA,
        "relative_efficiency": (
            assembly.relative_efficiency(items, scored_items(against), THETA, scoring=scoring) if against else None
        ),
        "what_ifs": assembly.what_ifs(items, THETA, group=group, scoring=scoring),
    }


def content_codes(form: Form) -> list[str]:
    """The content codes that hold some of the form's scored items but not all, the largest first."""
    paths = list(form.entries.exclude(role=ItemRole.PRETEST).values_list("content_path", flat=True))
    sizes = {code: sum(code in path for path in paths) for code in sorted({code for path in paths for code in path})}
    return sorted((code for code in sizes if sizes[code] < len(paths)), key=lambda code: -sizes[code])


def _items_in(form: Form, content: str) -> Collection[str]:
    if content not in content_codes(form):
        raise Refusal(f"The content code {content!r} must hold some of the scored items of {form}, but not all.")
    return {code for code, path in form.entries.values_list("revision__item__code", "content_path") if content in path}
