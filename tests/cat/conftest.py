import numpy as np
import pytest

from cat.engine import Rules
from cat.pools.actions import create_exam, freeze_pool
from itembank.actors import OPERATOR
from tests.factories import add_parameters, binary_items


@pytest.fixture
def rules_toml():
    return """
        cut = 0.1
        max_items = 8
        estimator = "eap"
        randomesque = 3
        grid = { points = 13 }
        content = { care = 0.5, safety = 0.5 }
    """


@pytest.fixture
def exam(bank, rules_toml):
    """An exam with the equal pools A and B. Its bank holds the items A0001 to A0040, B0001 to B0040 and so for C."""
    made = create_exam(OPERATOR, bank, "rn", Rules.from_toml(rules_toml))[0].exam
    for name in "ABC":
        items = binary_items(np.linspace(-2, 2, 40), a=1.5, prefix=name)
        add_parameters(bank, items, content=["care", "safety"] * 20)
        if name != "C":
            freeze_pool(OPERATOR, made, name, items.codes)
    return made
