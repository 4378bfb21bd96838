"""Reads the reference data in place. Tests that need it are skipped where it is absent."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from analysis import irt

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "reference"


def path(name):
    if not FOLDER.is_dir():
        pytest.skip("the reference data is not in ../shared/reference")
    return FOLDER / name


def records(name):
    with path(name).open(newline="") as file:
        return list(csv.DictReader(file))


def column(name, heading):
    return np.array([float(record[heading] or "nan") for record in records(name)])


def expected(folder):
    return json.loads(path(f"{folder}/expected.json").read_text())


def items(name):
    return irt.Items.from_records(records(name))


def scores(name):
    """Item codes and a score matrix. Letters are scored by the `items.csv` beside the file."""
    rows = records(name)
    codes = list(rows[0])[1:]
    key_file = Path(name).with_name("items.csv")
    keys = {row["item"]: row["key"] for row in records(key_file)} if path(key_file).exists() else {}

    def score(cell, code):
        if not cell:
            return -1
        return int(cell == keys[code]) if keys else int(cell)

    return codes, np.array([[score(row[code], code) for code in codes] for row in rows], dtype=np.int8)
