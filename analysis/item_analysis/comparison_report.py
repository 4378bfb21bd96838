"""Competing models side by side."""

from collections.abc import Iterator, Sequence

from analysis.item_analysis.fit_report import association_tables, residual_distribution, residual_scatters
from analysis.item_analysis.tables import Record, table
from itembank.links import item_links
from itembank.models import Run
from itembank.reports.description import Block, Chart, Report, Section, Series, Text

_MODELS = (
    ("Model", "model", 0),
    ("Log-likelihood", "log_likelihood", 2),
    ("Parameters", "free_parameters", 0),
    ("AIC", "aic", 1),
    ("BIC", "bic", 1),
    ("Mean RMSD", "mean_rmsd", 4),
    ("Converged", "converged", 0),
)
_TESTS = (
    ("Simpler", "simpler", 0),
    ("Fuller", "fuller", 0),
    ("χ²", "chi_square", 2),
    ("df", "df", 0),
    ("p-value", "p_value", 4),
)
_INVARIANCE = (
    ("Model", "model", 0),
    ("Groups", "groups", 0),
    ("Items", "count", 0),
    ("Correlation of difficulties", "difficulty_correlation", 3),
    ("RMS difference in difficulty", "difficulty_rmsd", 3),
    ("Correlation of slopes", "slope_correlation", 3),
)


def comparison_report(run: Run) -> Report:
    models = run.result["models"]
    sections = [
        Section("Likelihood", list(_likelihood(models, run.result["tests"]))),
        Section("Residuals", list(_residuals(run, models))),
        Section("Invariance", list(_invariance(models))),
    ]
    return Report(f"Model comparison: {run.subject}", _summary(models), [each for each in sections if each.blocks])


def _summary(models: Sequence[Record]) -> Text:
    by_aic, by_bic = (min(models, key=lambda model: model[criterion])["model"] for criterion in ("aic", "bic"))
    verdict = f"AIC and BIC both prefer {by_aic}." if by_aic == by_bic else f"AIC prefers {by_aic}, and BIC {by_bic}."
    distances = ", ".join(f"{model['mean_rmsd']:.3f} under {model['model']}" for model in models)
    text = f"{verdict} The mean distance of an item's responses from its curve is {distances}."
    if unconverged := [model["model"] for model in models if not model["converged"]]:
        return Text(f"{text} The estimates did not converge under {', '.join(unconverged)}.", "caution")
    return Text(text)


def _likelihood(models: Sequence[Record], tests: Sequence[Record]) -> Iterator[Block]:
    yield table("Models", _MODELS, models, "Lower AIC, BIC and RMSD are better.")
    if tests:
        guessing = any(test["fuller"] == "3pl" for test in tests)
        note = "A test against the 3PL is only a guide: c has a prior, and its null value is at a bound." * guessing
        yield table("Likelihood-ratio tests", _TESTS, tests, note)


def _residuals(run: Run, models: Sequence[Record]) -> Iterator[Block]:
    names, items = [model["model"] for model in models], run.result["items"]
    yield residual_distribution({model["model"]: model["residual_distribution"] for model in models})
    yield from residual_scatters(items, {name: f"mean_absolute_residual.{place}" for place, name in enumerate(names)})
    yield from association_tables({model["model"]: model["associations"] for model in models})
    links = item_links(run.bank, [item["item"] for item in items])
    ranked = sorted(items, key=lambda item: -(item["rmsd"][0] or 0))
    fields = [
        (f"{title}, {name}", f"{field}.{place}", decimals)
        for title, field, decimals in (("RMSD", "rmsd", 3), ("Mean absolute residual", "mean_absolute_residual", 2))
        for place, name in enumerate(names)
    ]
    records = [{**item, "link": links[item["item"]]} for item in ranked]
    yield table("Items", [("Item", "link", 0), *fields], records, f"Ranked by RMSD under {names[0]}.")


def _invariance(models: Sequence[Record]) -> Iterator[Block]:
    checks = [{**each, "model": m["model"], "count": len(each["items"])} for m in models for each in m["invariance"]]
    if not checks:
        return
    note = "Each group is calibrated apart, then linked. Random groups show what sampling error alone does."
    yield table("Estimates in two groups", _INVARIANCE, checks, note)
    for model in filter(lambda model: model["invariance"], models):
        series = [Series(c["groups"], c["first"], c["second"], "points", c["items"]) for c in model["invariance"]]
        ends = [pick(pick(each["first"]) for each in model["invariance"]) for pick in (min, max)]
        series.append(Series("Equal", ends, ends, "dashed"))
        yield Chart(f"Difficulties under {model['model']}", "First group", "Second group", series)
