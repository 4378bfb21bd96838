import numpy as np
import pytest

from analysis.forms.blueprints import import_blueprint
from itembank.actors import OPERATOR
from tests.factories import add_items, add_parameters, binary_items

BLUEPRINT = """constraint,type,condition,attribute,min,max
Length,count,,,8,8
Pharmacology,count,content = pharmacology,,3,3
Keys,key_balance,,,20%,30%
Trial,pretest,,,1,
"""


@pytest.fixture
def stocked(bank):
    """The 2PL items I0001 to I0040, every fourth in pharmacology, and P1 to P3, which have no parameters."""
    items = binary_items(np.linspace(-2, 2, 40), a=np.random.default_rng(0).uniform(0.7, 1.8, 40))
    options = [{"id": letter, "text": f"Option {letter}"} for letter in "ABCD"]
    for number, key in enumerate("ABCD"):
        codes = [code for at, code in enumerate([*items.codes, "P1", "P2", "P3"]) if at // 3 % 4 == number]
        content = ["pharmacology" if code in items.codes[::4] else "care" for code in codes]
        text = {"item_type": "single-choice", "stem": "Is the dose < 50?", "options": options}
        add_items(bank, codes, content=content, key={"correct": [key]}, **text)
    add_parameters(bank, items)
    return items


@pytest.fixture
def store_blueprint(bank, tmp_path):
    def store(code, *more_rows, table=BLUEPRINT):
        path = tmp_path / f"{code}.csv"
        path.write_text(table + "\n".join(more_rows))
        return import_blueprint(OPERATOR, bank, code, path)[0]

    return store


@pytest.fixture
def draft(bank, stocked, store_blueprint, command):
    """The form rn-1, assembled from the blueprint rn."""
    store_blueprint("rn")
    command("assemble_forms", "nursing", "rn")
    return bank.forms.get()
