"""The reference data in the shapes that the diagnostics take."""

import numpy as np

from tests import reference


def choices(name):
    """Options numbered from 1, with 0 for an omission and -1 for an item not presented."""
    rows = [list(row.values())[1:] for row in reference.records(name)]
    return np.array([["-ABCDE".index(cell) if cell else -1 for cell in row] for row in rows])


def credential():
    """Scores, which items are scored, and each candidate's group."""
    scored = np.array([row["status"] == "scored" for row in reference.records("credential/item-roles.csv")])
    groups = np.array([row["group"] for row in reference.records("credential/candidates.csv")])
    return reference.scores("credential/responses.csv")[1], scored, groups
