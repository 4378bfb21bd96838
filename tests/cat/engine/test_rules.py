import subprocess
import sys

import pytest

from cat.engine import Rules
from itembank.errors import Refusal

EXAMPLE = """
cut = -0.11
min_items = 60
max_items = 250
estimator = "owen-ml"
randomesque = 15
stop = { rule = "confidence", z = 1.65 }
population = { mean = 0.4, sd = 0.6 }

[content]
safety = 0.4
care = 0.6
"""


def test_rules_survive_storage_and_a_byte_order_mark():
    rules = Rules.from_toml(EXAMPLE.encode("utf-8-sig"))
    assert (rules.shortest, rules.stop[0].z, list(rules.content)) == (60, 1.65, ["care", "safety"])
    assert Rules.from_mapping(rules.model_dump(mode="json")) == rules


def test_the_minimum_length_defaults_by_the_stopping_rule():
    assert Rules(cut=0, max_items=30).shortest == 30
    assert Rules(cut=0, max_items=30, stop=[{"rule": "length"}, {"rule": "se", "se": 0.3}]).shortest == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("min_items = 31", "min_items (31) cannot be above max_items (30)"),
        ("min_items = true", "min_items: should be a valid integer"),
        ("randomesc = 5", "randomesc: there is no such setting"),
        ('estimator = "mle"', "'ml' or 'wle', not 'mle'"),
        ('stop = { rule = "time" }', "stop: rule must be one of 'length', 'confidence', 'se', 'sprt'"),
        ('stop = "length"', "write a rule as a table"),
        ('stop = { rule = "se" }', "this setting is needed"),
        ("population = { mean = 0, sd = nan }", "sd: should be a finite number"),
        ("population = { theta = [0, 1], weights = [1] }", "one weight for each theta"),
        ("content = { a = 60, b = 40 }", "must add up to 1, not 100"),
        ("score_intervals = [1, 0]", "score_intervals must rise"),
        ("grid = { low = 1 }", "cut must lie inside the grid"),
        ("tolerances = { overlap = 0 }", "tolerances.overlap: should be greater than 0"),
        ("cut = 1", "not valid TOML"),
    ],
)
def test_bad_rules_are_refused_in_plain_words(line, message):
    with pytest.raises(Refusal) as refusal:
        Rules.from_toml(f"cut = 0\nmax_items = 30\n{line}")
    assert message in str(refusal.value)


def test_rules_load_neither_numba_nor_scipy():
    check = "import sys; from cat.engine import Rules; sys.exit(bool({'numba', 'scipy', 'django'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", check], check=True)
