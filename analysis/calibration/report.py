"""What a calibration found."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from analysis import irt
from analysis.calibration.fit import Fit
from analysis.calibration.settings import CalibrationSettings
from analysis.linking.report import link_sections
from analysis.loading.parameters import load_versions
from itembank.errors import name_some
from itembank.links import item_links
from itembank.models import ParameterStatus, Run
from itembank.reports.description import (
    Block,
    Chart,
    Column,
    Facts,
    Heatmap,
    Report,
    Section,
    Series,
    Table,
    Text,
    Tone,
)
from itembank.thresholds import Thresholds

_THETA = np.linspace(-4, 4, 81)
_STATUS_WORDS: dict[str, str] = {ParameterStatus.OBSERVED: "anchor", ParameterStatus.HELD_BACK: "held back"}


def calibration_report(run: Run) -> Report:
    fit = Fit.restore(run.result["fit"])
    versions = run.parameter_versions.filter(inherited_from=None).order_by("pk")
    items = load_versions(versions).items
    notes = {
        code: (status, note) for code, status, note in versions.values_list("revision__item__code", "status", "note")
    }
    held_back = fit.held_back | {code: note for code, (status, note) in notes.items() if status == "held-back"}
    sections = [
        *_held_back(run, held_back),
        *link_sections(run),
        Section("Items", list(_items(run, items, {code: status for code, (status, _) in notes.items()}))),
        Section("Candidates", list(_candidates(run, fit))),
        Section("Design", list(_design(fit))),
        Section("Estimation", list(_estimation(run, fit))),
    ]
    return Report(f"Calibration: {run.subject}", _summary(run, fit, len(held_back)), sections)


def _summary(run: Run, fit: Fit, held_back: int) -> Text:
    if not fit.facts["converged"]:
        return Text(f"The estimates did not converge in {fit.facts['cycles']} cycles, and cannot be approved.", "bad")
    link, candidates = run.result["link"], sum(group.candidates for group in fit.groups)
    tone: Tone = "caution" if held_back or run.warnings else "good"
    sentences = [f"Calibrated {len(fit.items) - len(fit.fixed):,} items from {candidates:,} candidates."]
    if held_back:
        sentences.append(f"{held_back:,} {'item is' if held_back == 1 else 'items are'} held back.")
    if link:
        sentences.append(
            f"The link to the bank's scale ({link['method']}) has slope {link['slope']:.3f} "
            f"and intercept {link['intercept']:.3f}."
        )
        if link["flagged"]:
            tone = "caution"
            sentences.append(f"Flagged anchors: {name_some(link['flagged'], limit=10)}.")
    elif run.bank.scale_run_id == run.pk:
        sentences.append("These estimates define the bank's scale.")
    elif run.bank.scale_run_id is None:
        sentences.append("Once approved, these estimates will define the bank's scale.")
    else:
        tone = "bad"
        sentences.append("The estimates are not linked to the bank's scale, and cannot be approved.")
    return Text(" ".join(sentences), tone)


def _held_back(run: Run, reasons: dict[str, str]) -> Iterator[Section]:
    if reasons:
        links = item_links(run.bank, reasons)
        rows = [(links[code], reasons[code]) for code in sorted(reasons)]
        note = "These get no parameters from this run. The other items go through."
        yield Section("Held back", [Table("Items held back", ["Item", "Reason"], rows, note)])


def _items(run: Run, items: irt.Items, statuses: dict[str, str]) -> Iterator[Block]:
    usable = items.select(code for code in items.codes if statuses[code] != ParameterStatus.HELD_BACK)
    thresholds = Thresholds(**run.result["thresholds"])
    few = [item.code for item in usable if (item.responses or 0) < thresholds.stable_responses(item.model)]
    if few := [code for code in few if statuses[code] != ParameterStatus.OBSERVED]:
        needed = sorted({(items[code].model, thresholds.stable_responses(items[code].model)) for code in few})
        yield Text(
            f"{len(few):,} of the items have too few responses to count as stable "
            f"({', '.join(f'{model} needs {count:,}' for model, count in needed)}). "
            "Freezing one as a scored item needs a recorded reason.",
            "caution",
        )
    if any(item.model not in ("rasch", "pcm", "nominal") for item in usable):
        points = Series("Items", usable.difficulty, usable.a, "points", usable.codes)
        yield Chart("Slope against difficulty", "Difficulty", "Slope", [points])
    elif np.isfinite(usable.difficulty).any():
        counts, edges = np.histogram(usable.difficulty[np.isfinite(usable.difficulty)], bins="auto")
        bars = Series("Items", (edges[1:] + edges[:-1]) / 2, counts, "bars")
        yield Chart("Difficulties", "Difficulty", "Items", [bars])
    information = Series("Items not held back", _THETA, usable.information(_THETA).sum(axis=1))
    yield Chart("Information", "Ability", "Information", [information])

    records, links = items.to_records(), item_links(run.bank, items.codes)
    constant = {"a": (1, ""), "c": (0, "")}
    names = [name for name in next(iter(records), ()) if name not in ("item", "model", "n")]
    names = [name for name in names if any(record[name] not in constant.get(name, ("",)) for record in records)]
    rows = [
        [
            links[item.code],
            item.model,
            *(None if record[name] == "" else record[name] for name in names),
            item.responses,
            _STATUS_WORDS.get(statuses[item.code], statuses[item.code]),
        ]
        for item, record in zip(items, records, strict=True)
    ]
    yield Table(
        "Parameters",
        ["Item", "Model", *(Column(name.replace("se_", "SE of ")) for name in names), "Responses", "Status"],
        rows,
        "Logistic metric, D = 1. An anchor keeps the bank's values; its row shows what this run found or held fixed.",
        ["caution" if statuses[code] == ParameterStatus.HELD_BACK else "neutral" for code in items.codes],
    )


def _candidates(run: Run, fit: Fit) -> Iterator[Block]:
    link = run.result["link"] or {"slope": 1.0, "intercept": 0.0}
    slope, intercept = link["slope"], link["intercept"]
    rows = [(g.name, g.candidates, slope * g.mean + intercept, slope * g.variance**0.5) for g in fit.groups]
    yield Table("Ability by administration", ["Administration", "Candidates", "Mean", "SD"], rows)
    populations = {group.name: group.population.rescaled(slope, intercept) for group in fit.groups}
    series = [Series(name, each.theta, each.weights / np.gradient(each.theta)) for name, each in populations.items()]
    yield Chart("Distribution of ability", "Ability", "Density", series)


def _design(fit: Fit) -> Iterator[Block]:
    design = fit.design
    blocks = [block["name"] for block in design["blocks"]]
    if len(design["rows"]) == len(blocks) == 1:
        yield Text("One group took one set of items.")
        return
    note = "Each column is a block of items that the same candidates took. Shared columns hold the scale together."
    yield Heatmap("Who took what", design["rows"], blocks, design["counts"], "Responses per item", note)
    if len(groups := design["groups"]) > 1:
        yield Heatmap("Items in common", groups, groups, design["common_items"], "Items")


def _estimation(run: Run, fit: Fit) -> Iterator[Block]:
    settings, facts = CalibrationSettings(**run.settings), fit.facts
    models = Counter(item.model for item in fit.items)
    yield Facts(
        [
            ("Models", ", ".join(f"{count:,} {model}" for model, count in models.items())),
            ("Sittings", str(settings.selection)),
            ("Ability distribution", settings.latent),
            ("Priors", "; ".join(settings.priors) or ("c=beta(5,17)" if "3pl" in models else "none")),
            ("Lowest slope not held back", run.result["thresholds"]["min_slope"]),
            ("Converged", facts["converged"]),
            ("Cycles", facts["cycles"]),
            ("Quadrature points", facts["points"]),
            ("Log-likelihood", facts["log_likelihood"]),
            ("Free parameters", facts["free_parameters"]),
            ("AIC", facts["aic"]),
            ("BIC", facts["bic"]),
        ],
        decimals=2,
    )
