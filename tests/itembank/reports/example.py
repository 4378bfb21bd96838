"""A report with every kind of block, in which every piece of text tries to be markup or a formula."""

from datetime import date

import numpy as np

from itembank.reports.description import (
    Chart,
    Column,
    Facts,
    Guide,
    Heatmap,
    Link,
    Report,
    Section,
    Series,
    Table,
    Text,
)

MARKUP = '<b>x</b> & </script><a href="/">%{y}'
FORMULA = "=1+1"


def example_report(count=50):
    rows = [(Link(f"I{number}", "/admin/"), number * 100, np.float32(-number / 8), FORMULA) for number in range(count)]
    rows.append(("007", np.int64(5), np.nan, MARKUP))
    series = [
        Series(MARKUP, ["007", "1e5", MARKUP], np.array([1.0, np.nan, 3]), "bars", labels=[MARKUP] * 3),
        Series("Second", ["007", "1e5"], [2, 1], "points", errors=[0.1, 0.2]),
    ]
    blocks = [
        Text(MARKUP, "caution"),
        Facts([(MARKUP, MARKUP), ("Share", -0.0001), ("Held", date(2026, 5, 4)), ("Fits", np.True_), ("Cut", None)]),
        Chart("Bars", MARKUP, "Count", series, [Guide("y", 2.5, MARKUP)]),
        Heatmap("Design", [MARKUP, MARKUP], ["1", "2"], np.array([[1, 2], [3, np.nan]]), MARKUP),
        Table("Items", ["Item", "Count", Column("b", 2), MARKUP], rows, MARKUP),
    ]
    return Report(MARKUP, Text("Two items need a look."), [Section(MARKUP, blocks)])
