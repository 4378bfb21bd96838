"""What an item analysis found, beginning with the items that need a look."""

from collections.abc import Iterator, Sequence

from analysis.item_analysis import tables
from analysis.item_analysis.fit_report import fit_sections
from analysis.item_analysis.settings import AnalysisSettings
from analysis.item_analysis.tables import Record, table
from analysis.item_analysis.wording import counted, flag_tone
from itembank.errors import name_some
from itembank.links import item_links
from itembank.models import Decision, Run
from itembank.reports.description import Block, Chart, Facts, Guide, Link, Report, Section, Series, Table, Text
from itembank.thresholds import Thresholds

_ITEM = ("Item", "link", 0)
_FLAGGED = (_ITEM, ("Why", "why", 0), ("p", "p", 2), ("Corrected point-biserial", "corrected_point_biserial", 2))
_THRESHOLDS_USED = (
    "min_p",
    "max_p",
    "min_point_biserial",
    "min_mean_square",
    "max_mean_square",
    "max_rmsd",
    "max_q3",
    "min_dif_group",
)


def analysis_report(run: Run) -> Report:
    result, settings = run.result, AnalysisSettings(**run.settings)
    links = _links(run, [record["item"] for record in result["items"]])
    records = [{**record, "link": links[record["item"]]} for record in result["items"]]
    basis = f"the parameters of run {settings.calibration}" if settings.calibration else "the approved parameters"
    sections = [
        Section("Items that need a look", list(flagged_tables(run))),
        Section("The test", list(_test(result))),
        Section("Items", list(_items(result, records))),
        Section("DIF", list(_dif(records, settings))),
        *(fit_sections(result, records, basis) if result["fit"] else []),
        Section("Options", [_options(result, records)]),
        Section("Settings", [_settings(result, settings)]),
    ]
    return Report(f"Item analysis: {run.subject}", headline(run), [each for each in sections if each.blocks])


def headline(run: Run) -> Text:
    result = run.result
    records = [record for record in result["items"] if record["flags"]]
    grave = {record["item"] for record in records if flag_tone(record["flag_kinds"]) == "bad"}
    serious = [code for code in result["flagged"] if code in grave]
    alpha = f", with an alpha of {result['alpha']:.3f}" if result["alpha"] is not None else ""
    sentences = [
        f"Analysed {counted(len(result['items']), 'item')} from {counted(result['candidates'], 'candidate')}{alpha}."
    ]
    if not records:
        return Text(f"{sentences[0]} No item is flagged.", "caution" if run.warnings else "good")
    urgent = f", {len(serious):,} of them seriously" if serious else ""
    named = name_some(serious or result["flagged"], limit=10)
    sentences.append(f"Flagged {counted(len(records), 'item')}{urgent}: {named}.")
    if keys := [
        f"{r['item']} (option {r['suggested_key']} behaves like the key)" for r in records if r["suggested_key"]
    ]:
        sentences.append(f"The key may be wrong for {name_some(keys, limit=5)}.")
    return Text(" ".join(sentences), "bad" if serious else "caution")


def flagged_tables(run: Run) -> Iterator[Table]:
    """The flagged items with their reasons, most serious first, and what has been decided about each."""
    by_code = {record["item"]: record for record in run.result["items"]}
    links = _links(run, run.result["flagged"])
    decided = dict(run.item_statistics.exclude(decision="").values_list("revision__item__code", "decision"))
    labels = {code: Decision(decision).label for code, decision in decided.items()}
    records = [
        {**by_code[code], "link": links[code], "why": " ".join(by_code[code]["flags"]), "decision": labels.get(code)}
        for code in run.result["flagged"]
    ]
    for title, tone in (("Look at these first", "bad"), ("Lesser flags", "caution")):
        if listed := [record for record in records if flag_tone(record["flag_kinds"]) == tone]:
            tones = ["neutral" if record["decision"] else tone for record in listed]
            yield table(title, [*_FLAGGED, ("Decision", "decision", 0)], listed, tones=tones)  # type: ignore[arg-type]


def _links(run: Run, codes: Sequence[str]) -> dict[str, Link]:
    """To each item's page as it shows this analysis, which may not be the item's newest."""
    return {code: Link(code, f"{link.url}?analysis={run.pk}") for code, link in item_links(run.bank, codes).items()}


def _test(result: Record) -> Iterator[Block]:
    booklets, measure = result["booklets"], result["measure"]
    facts = [("Candidates", result["candidates"]), ("Items", len(result["items"]))]
    if len(booklets) == 1:
        facts += [("Mean total", booklets[0]["mean"]), ("SD", booklets[0]["sd"])]
    if booklets:
        facts += [("Alpha", result["alpha"]), ("Standard error of measurement", result["sem"])]
    yield Facts(facts)
    if result["adaptive"]:
        yield Text(
            "These sittings were adaptive, so theta replaces the total score, and there is no alpha. "
            "Key checks and classical and mean-square flags apply to pretest items only."
        )
    elif measure != "Total score":
        yield Text(
            "Candidates answered different items, so each total is adjusted for the number and difficulty of them. "
            "Alpha is averaged over the booklets: the sets of items that 30 or more candidates share."
        )
        if booklets:
            fields = [("Candidates", "candidates", 0), ("Items", "items", 0), ("Mean", "mean", 2), ("SD", "sd", 2)]
            yield table("Booklets", [*fields, ("Alpha", "alpha", 3), ("SEM", "sem", 2)], booklets)
    bars = Series("Candidates", result["distribution"]["x"], result["distribution"]["counts"], "bars")
    yield Chart("Candidates", measure, "Candidates", [bars])
    limits, series = Thresholds(**result["thresholds"]), []
    for name, flagged in (("Not flagged", False), ("Flagged", True)):
        shown = [record for record in result["items"] if bool(record["flags"]) == flagged]
        x, y, labels = ([record[field] for record in shown] for field in ("p", "corrected_point_biserial", "item"))
        series.append(Series(name, x, y, "points", labels))
    guides = [Guide("x", limits.min_p), Guide("x", limits.max_p), Guide("y", limits.min_point_biserial)]
    yield Chart("Difficulty and discrimination", "p", "Corrected point-biserial", series, guides)


def _items(result: Record, records: Sequence[Record]) -> Iterator[Block]:
    note = "Items not reached are left out of p; omitted answers are wrong."
    if result["adaptive"]:
        note += " Correlations are with theta, which includes a scored item's own response."
    tones = [flag_tone(record["flag_kinds"]) for record in records]
    yield table("Classical statistics", [_ITEM, *tables.CLASSICAL], records, note, tones)


def _options(result: Record, records: Sequence[Record]) -> Table:
    rows, tones = [], []
    for record in records:
        options, own_tones = tables.marked_options(record)
        rows += [{**option, "link": record["link"]} for option in options]
        tones += own_tones
    return table("Options", [_ITEM, *tables.option_fields(result["measure"])], rows, tables.SCORE_GROUP_NOTE, tones)


def _dif(records: Sequence[Record], settings: AnalysisSettings) -> Iterator[Block]:
    if not settings.group:
        return
    for comparison in zip(*([record["dif"], *record["dif_by_group"]] for record in records), strict=True):
        rows = [{**dif, "link": record["link"]} for dif, record in zip(comparison, records, strict=True)]
        rows.sort(key=lambda row: ("CBAt".index(row["class"][0]), -abs(row["effect_size"] or 0)))
        title, classes = f"{rows[0]['focal']} against {rows[0]['reference']}", [row["class"] for row in rows]
        counts = [(f"Class {name}", classes.count(name)) for name in "ABC"]
        yield Facts([(settings.group, title), *counts, ("Too few to judge", classes.count("too few"))])
        tones = [tables.DIF_TONES.get(name, "neutral") for name in classes]
        yield table(f"DIF: {title}", [_ITEM, *tables.DIF], rows, tables.DIF_NOTE, tones)


def _settings(result: Record, settings: AnalysisSettings) -> Facts:
    limits = [(str(Thresholds.model_fields[name].title), result["thresholds"][name]) for name in _THRESHOLDS_USED]
    matching = [("DIF matching", "purified" if settings.purify else "not purified")] if settings.group else []
    return Facts([("Sittings", str(settings.selection)), *matching, *limits], decimals=2)
