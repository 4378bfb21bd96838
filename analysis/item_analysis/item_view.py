"""One item's stored statistics, as notices, tables and charts."""

from collections.abc import Iterator

from analysis.item_analysis import tables
from analysis.item_analysis.tables import Record, table, value
from analysis.item_analysis.wording import flag_tone
from itembank.reports.description import Block, Chart, Facts, Guide, Section, Series, Table, Text


def flag_notices(record: Record) -> list[Text]:
    notices = [Text(flag, flag_tone([kind])) for flag, kind in zip(record["flags"], record["flag_kinds"], strict=True)]
    return notices or [Text("Nothing is flagged.", "good")]


def classical_facts(record: Record) -> Facts:
    shown = [(title, value(record, path), decimals) for title, path, decimals in tables.CLASSICAL]
    return Facts(
        [
            (title, round(v) if isinstance(v, float) and not places else v)
            for title, v, places in shown
            if v not in (None, "")
        ]
    )


def option_table(record: Record) -> Table:
    options, tones = tables.marked_options(record)
    return table("Answers", tables.option_fields(record["measure"]), options, tables.SCORE_GROUP_NOTE, tones)


def evidence_sections(record: Record) -> Iterator[Section]:
    yield Section("Options", [option_table(record), *_option_curves(record)])
    if record["fit"]:
        yield Section("Fit", list(_fit(record)))
    if record["dif"]:
        yield Section("DIF", list(_dif(record)))


def _model_curve(curves: Record) -> list[Series]:
    return [Series("Model", curves["theta"], curves["model"], "dashed")] if "model" in curves else []


def _whole_range(top: int) -> list[Guide]:
    """Guides hold the axis open, so that a flat curve looks flat."""
    return [Guide("y", 0), Guide("y", top)]


def _option_curves(record: Record) -> Iterator[Chart]:
    if not (curves := record["curves"]) or not curves["theta"]:
        return
    series = [
        Series(option["option"] + " (key)" * option["keyed"], curves["theta"], shares)
        for option, shares in zip(record["options"], curves["options"], strict=True)
        if shares
    ]
    model = _model_curve(curves) if record["max_score"] == 1 else []
    by_score = enumerate(curves.get("model_scores", []))
    model += [Series(f"Model, score {score}", curves["theta"], chances, "dashed") for score, chances in by_score]
    note = "Each curve sums the posteriors of the candidates who gave that answer. The best answer should rise."
    yield Chart("Answers by ability", "Theta", "Share of candidates", series + model, _whole_range(1), note)


def _fit(record: Record) -> Iterator[Block]:
    fit, curves = record["fit"], record["curves"]
    values = {name: number for name, number in fit["parameters"].items() if name != "c" or fit["model"] == "3pl"}
    parameters = ", ".join(f"{name} = {number:.2f}" for name, number in sorted(values.items()))
    source = "calibrated for this analysis alone" if fit["provisional"] else "stored in the bank"
    yield table("", tables.FIT, [record], f"Parameters {source}: {parameters}.")
    observed = Series("Observed", curves["theta"], curves["observed"], "points")
    series = [observed, *_model_curve(curves)]
    yield Chart("Responses and the model's curve", "Theta", "Mean score", series, _whole_range(record["max_score"]))
    residuals = Series("Residual", curves["residuals"]["theta"], curves["residuals"]["standardised"], "line-points")
    guides = [Guide("y", level) for level in (-2, 0, 2)]
    yield Chart("Standardised residuals by ability group", "Theta", "Standardised residual", [residuals], guides)


def _dif(record: Record) -> Iterator[Block]:
    rows = [
        {**dif, "groups": f"{dif['focal']} against {dif['reference']}"}
        for dif in (record["dif"], *record["dif_by_group"])
    ]
    tones = [tables.DIF_TONES.get(row["class"], "neutral") for row in rows]
    yield table("", [("Groups", "groups", 0), *tables.DIF], rows, tables.DIF_NOTE, tones)
    if (curves := record["curves"]) and curves["theta"]:
        groups = [Series(group["name"], curves["theta"], group["observed"]) for group in curves["groups"]]
        series = groups + _model_curve(curves)
        yield Chart("Each group's curve", "Theta", "Mean score", series, _whole_range(record["max_score"]))
