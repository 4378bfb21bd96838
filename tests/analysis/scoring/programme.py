"""Forms and administrations for the tests of scoring and equating."""

import csv

import numpy as np

from analysis import irt
from itembank.actions.item_sets import freeze
from itembank.actors import OPERATOR
from tests.analysis.irt.scoring.examples import respond
from tests.factories import add_administration, add_items, binary_items

ITEMS = binary_items(np.tile(np.linspace(-1.5, 1.5, 10), 5) + np.repeat([0, 0, 0, 0.6, 0.6], 10))
# Form B shares ten items with form A, and is harder.
A, B = ITEMS.select(range(30)), ITEMS.select(range(20, 50))


def add_form(bank, code, codes, pretest=()):
    add_items(bank, [*codes, *pretest])
    form = bank.forms.create(code=code)
    freeze(OPERATOR, form, dict.fromkeys(codes, "scored") | dict.fromkeys(pretest, "pretest"))
    return form


def sit(form, code, items: irt.Items, theta, seed=0, **options):
    return add_administration(form.bank, code, items.codes, respond(items, theta, seed), form=form, **options)


def read_rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))
