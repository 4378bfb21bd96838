"""The parts of a report that are about fit."""

from collections.abc import Iterator, Mapping, Sequence

from django.urls import reverse

from analysis.item_analysis.tables import FIT, Record, table, value
from analysis.item_analysis.wording import counted
from itembank.reports.description import Block, Chart, Column, Guide, Link, Section, Series, Table, Text

_RESIDUAL_BANDS = ("0 to 1", "1 to 2", "2 to 3", "Over 3")
_NORMAL_SHARES = (0.6827, 0.2718, 0.0428, 0.0027)


def fit_sections(result: Record, records: Sequence[Record], basis: str) -> list[Section]:
    fit, links = result["fit"], {record["item"]: record["link"] for record in records}
    return [
        Section("Fit", list(_item_fit(fit, [record for record in records if record["fit"]], basis))),
        Section("Dimensions and dependence", list(_dependence(fit, links))),
        Section("Person fit", list(_person_fit(fit["person_fit"]))),
    ]


def residual_distribution(shares: Mapping[str, Sequence[float]]) -> Table:
    rows = [[name, *each] for name, each in {**shares, "Normal curve": _NORMAL_SHARES}.items()]
    return Table("Sizes of the standardised residuals", ["Model", *_RESIDUAL_BANDS], rows, "Shares of all residuals.")


def residual_scatters(records: Sequence[Record], paths: Mapping[str, str]) -> Iterator[Chart]:
    """Mean absolute residuals, found at one path for each named model, against difficulty and discrimination."""
    labels = [record["item"] for record in records]
    for title, x_title, field in (
        ("difficulty", "p", "p"),
        ("discrimination", "Corrected biserial", "corrected_biserial"),
    ):
        x = [record[field] for record in records]
        series = [Series(name, x, [value(r, path) for r in records], "points", labels) for name, path in paths.items()]
        yield Chart(f"Residuals against {title}", x_title, "Mean absolute residual", series, [Guide("y", 1)])


def association_tables(by_model: Mapping[str, Sequence[Record]]) -> Iterator[Table]:
    """One table for each classification of the items, with the models side by side."""
    for same in zip(*by_model.values(), strict=True):
        columns, cells, tests = [Column(same[0]["name"]), Column("Items")], [same[0]["labels"], same[0]["items"]], []
        for model, each in zip(by_model, same, strict=True):
            columns += [
                Column(f"{model} {heading}".strip().capitalize(), 2) for heading in ("over 1", "mean", "spread")
            ]
            cells += [each["misfitting"], each["mean"], each["sd"]]
            if each["chi_square"] is not None:
                tests.append(
                    f"{model} χ² = {each['chi_square']:.2f} on {each['df']} df, p = {each['p_value']:.3f}.".strip()
                )
        note = " ".join(["Of the items' mean absolute residuals; the spread is their SD.", *tests])
        yield Table(f"Residuals by {same[0]['name'].lower()}", columns, list(zip(*cells, strict=True)), note)


def _item_fit(fit: Record, records: list[Record], basis: str) -> Iterator[Block]:
    models, provisional = ", ".join(fit["models"]), fit["provisional"]
    if provisional == fit["items"]:
        against = f"a calibration made for this analysis alone ({models})"
    else:
        against = f"{basis} ({models})"
        against += f", with {counted(provisional, 'other item')} calibrated beside them for this analysis" * bool(
            provisional
        )
    yield Text(
        f"Fit is judged against {against}. On that scale, ability has mean {fit['mean']:.2f} and SD {fit['sd']:.2f}."
    )
    ranked = sorted(records, key=lambda record: -(record["fit"]["rmsd"] or 0))
    tones = [
        "bad" if "misfit" in r["flag_kinds"] else "caution" if "mean-square" in r["flag_kinds"] else "neutral"
        for r in ranked
    ]
    note = "Ranked by RMSD, the distance of the responses from the model's curve. p-values shrink as samples grow."
    yield table("Item fit", [("Item", "link", 0), *FIT], ranked, note, tones)  # type: ignore[arg-type]
    yield residual_distribution({models: fit["residual_distribution"]})
    yield from residual_scatters(records, {"Items": "fit.mean_absolute_residual"})
    yield from association_tables({"": fit["associations"]})


def _dependence(fit: Record, links: Mapping[str, Link]) -> Iterator[Block]:
    if scree := fit["scree"]:
        if scree["dimensions"] > 1:
            yield Text(
                f"The items' correlations suggest {scree['dimensions']} dimensions; the model assumes one.", "caution"
            )
        else:
            yield Text("One dimension explains the items' correlations.")
        order = list(range(1, len(scree["eigenvalues"]) + 1))
        series = [
            Series("Observed", order, scree["eigenvalues"], "line-points"),
            Series("One dimension", order, scree["one_dimension"], "dashed"),
            Series("Unrelated items", order, scree["random"], "dashed"),
        ]
        note = f"{scree['items']} items and {scree['candidates']:,} candidates. Dashed lines are 95th percentiles."
        yield Chart("Scree plot with parallel analysis", "Component", "Eigenvalue", series, note=note)
    if not fit["pairs"]:
        yield Text("Too few candidates took any pair of items to judge their dependence.")
        return
    rows = [[links[pair["first"]], links[pair["second"]], pair["q3"], pair["candidates"]] for pair in fit["pairs"]]
    note = f"Q3 is the correlation of two items' residuals. Its mean over all pairs is {fit['mean_q3']:.3f}."
    yield Table("The most dependent pairs", ["Item", "Other item", "Q3", "Candidates"], rows, note)


def _person_fit(people: Record) -> Iterator[Block]:
    yield Text(
        f"{people['low']:,} of {people['judged']:,} sittings have lz* under -2.33, where chance alone would put about "
        f"{people['judged'] / 100:,.0f}. An unusual pattern is a reason to look, and is no evidence of misconduct."
    )
    bars = Series("Sittings", people["distribution"]["x"], people["distribution"]["counts"], "bars")
    yield Chart("Person fit", "lz*", "Sittings", [bars], [Guide("x", -2.33)])
    if worst := people["worst"]:
        rows = [
            [Link(each["sitting"], reverse("admin:itembank_sitting_change", args=[each["sitting"]]))]
            + [each[name] for name in ("lz", "infit", "outfit")]
            for each in worst
        ]
        yield Table("The least likely patterns", ["Sitting", *(Column(t, 2) for t in ("lz*", "Infit", "Outfit"))], rows)
