"""Small catalogues and blueprints for the assembly tests."""

import numpy as np

from analysis import assembly
from tests import reference
from tests.factories import binary_items


def blueprint(*rows):
    """Each row is (name, type, condition, min, max), and perhaps an attribute."""
    names = ("constraint", "type", "condition", "min", "max", "attribute")
    return assembly.Blueprint.from_records(dict(zip(names, row, strict=False)) for row in rows)


def length(items):
    return "Length", "count", "", items, items


def catalogue(size, *, seed=0, enemies=(), pretest=0, **columns):
    """2PL items I0001 onward, then `pretest` items P1 onward. A column is a function of the item's position."""
    rng = np.random.default_rng(seed)
    items = binary_items(rng.normal(size=size), rng.lognormal(0, 0.3, size))
    codes = [*items.codes, *(f"P{number + 1}" for number in range(pretest))]
    records = [{"item": code, **{name: value(at) for name, value in columns.items()}} for at, code in enumerate(codes)]
    return assembly.Catalogue(items, records, enemies=enemies)


def science():
    items, attributes = reference.items("assembly/parameters.csv"), reference.records("assembly/attributes.csv")
    constraints = assembly.Blueprint.from_records(reference.records("assembly/constraints.csv"))
    return assembly.Catalogue(items, attributes), constraints


def information(bank, codes, theta):
    return bank.items.select(code for code in codes if code in bank.items).information(theta).sum(axis=1)
