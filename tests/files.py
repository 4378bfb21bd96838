"""Small files for the imports."""

import io

import pytest

from itembank.errors import Refusal


def upload(text, encoding="utf-8"):
    return io.BytesIO(text if isinstance(text, bytes) else text.encode(encoding))


def saved(folder, text, name="table.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def refused_cells(action, *arguments, **options):
    """The row, column and value of each problem that the action is refused for."""
    with pytest.raises(Refusal) as refusal:
        action(*arguments, **options)
    return [(problem.row, problem.column, problem.value) for problem in refusal.value.problems]
