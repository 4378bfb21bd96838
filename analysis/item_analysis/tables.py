"""Tables of stored item records, which the report and the pages share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from itembank.reports.description import Column, Table, Tone

Record = Mapping[str, Any]
# A column's title, the path to its value in a record (such as "fit.infit"), and its decimals.
Field = tuple[str, str, int]

CLASSICAL: Sequence[Field] = (
    ("Role", "role", 0),
    ("Key", "key", 0),
    ("Responses", "responses", 0),
    ("p", "p", 3),
    ("Point-biserial", "point_biserial", 3),
    ("Corrected point-biserial", "corrected_point_biserial", 3),
    ("Biserial", "biserial", 3),
    ("Corrected biserial", "corrected_biserial", 3),
    ("Alpha without it", "alpha_if_deleted", 3),
    ("Omitted", "omitted", 3),
    ("Not reached", "not_reached", 3),
    ("Mean seconds", "mean_seconds", 0),
    ("Median seconds", "median_seconds", 0),
    ("90th percentile seconds", "slow_seconds", 0),
)
FIT: Sequence[Field] = (
    ("Model", "fit.model", 0),
    ("RMSD", "fit.rmsd", 3),
    ("Mean absolute residual", "fit.mean_absolute_residual", 2),
    ("Infit", "fit.infit", 2),
    ("Outfit", "fit.outfit", 2),
    ("S-X2", "fit.s_x2", 1),
    ("S-X2 df", "fit.df", 0),
    ("S-X2 p-value", "fit.p_value", 3),
    ("S-X2 RMSEA", "fit.rmsea", 3),
)
DIF: Sequence[Field] = (
    ("Class", "class", 0),
    ("Favours", "favours", 0),
    ("Delta", "delta", 2),
    ("Error", "se_delta", 2),
    ("p-value", "p_value", 3),
    ("SMD", "smd", 3),
    ("SMD over SD", "effect_size", 2),
    ("Posterior delta", "posterior.delta", 2),
    ("Posterior class", "posterior.class", 0),
    ("Uniform χ²", "logistic.uniform_chi_square", 1),
    ("Non-uniform χ²", "logistic.nonuniform_chi_square", 1),
    ("R² gain", "logistic.r_squared_change", 3),
    ("Reference N", "reference_count", 0),
    ("Focal N", "focal_count", 0),
)
DIF_TONES: Mapping[str, Tone] = {"C": "bad", "B": "caution"}
DIF_NOTE = (
    "A negative delta or SMD favours the reference group. Uniform, non-uniform and R² are from logistic regression."
)
SCORE_GROUP_NOTE = "Groups 1 to 5 are fifths of the candidates, weakest first: the share of each that gave the answer."


def value(record: Any, path: str) -> Any:
    for step in path.split("."):
        if not record:
            return None
        record = record[int(step)] if step.isdigit() else record[step]
    return record


def table(
    title: str, fields: Iterable[Field], records: Sequence[Record], note: str = "", tones: Sequence[Tone] = ()
) -> Table:
    """Leaves out the columns that no record fills."""
    cells = {field: [value(record, field[1]) for record in records] for field in fields}
    filled = {field: column for field, column in cells.items() if any(cell not in (None, "") for cell in column)}
    columns = [Column(heading, decimals) for heading, _, decimals in filled]
    return Table(title, columns, list(zip(*filled.values(), strict=True)), note, tones)


def option_fields(measure: str) -> Sequence[Field]:
    return (
        ("Answer", "option", 0),
        ("Key", "mark", 0),
        ("Candidates", "count", 0),
        ("Share", "proportion", 3),
        (f"Mean {measure.lower()}", "mean_ability", 2),
        ("Correlation", "correlation", 3),
        *((f"Group {group + 1}", f"by_group.{group}", 2) for group in range(5)),
    )


def marked_options(record: Record) -> tuple[list[Record], list[Tone]]:
    """An item's options with the key and any likelier key marked, and a tone for each."""
    marks = [
        "Key" if option["keyed"] else "Behaves like the key" if option["option"] == record["suggested_key"] else ""
        for option in record["options"]
    ]
    tones: list[Tone] = ["good" if mark == "Key" else "bad" if mark else "neutral" for mark in marks]
    return [{**option, "mark": mark} for option, mark in zip(record["options"], marks, strict=True)], tones
