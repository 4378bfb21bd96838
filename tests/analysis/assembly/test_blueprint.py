import pytest

from analysis import assembly
from itembank.errors import Refusal
from tests import reference
from tests.analysis.assembly.banks import blueprint, catalogue, science

TOPICS = ["1.1", "1.10", "007", None, "drag and drop"]


def test_reference_conditions_cover_the_listed_items():
    bank, constraints = science()
    listed = {}
    for row in reference.records("assembly/constraint-items.csv"):
        listed.setdefault(row["constraint"], []).append(row["item"])
    for constraint in constraints.constraints:
        if constraint.type != "order":
            assert bank.codes_of(assembly.coverage(constraint, bank)[0]) == listed[constraint.name]
    assert assembly.Blueprint.from_records(constraints.to_records()) == constraints


@pytest.mark.parametrize(
    ("condition", "true", "false"),
    [
        ("topic = 1.1", [0], [1, 2, 4]),
        ("topic = 7", [], [0, 1, 2, 4]),
        ("TOPIC != '007'", [0, 1, 4], [2]),
        ('topic not in (1.10, "drag and drop")', [0, 2], [1, 4]),
        ("topic > 2", [2], [0, 1]),
        ("topic is missing", [3], [0, 1, 2, 4]),
        ("topic is present and topic = 007", [2], [0, 1, 3, 4]),
        ("level = 1.0 or level = 3 and not (topic = 007)", [1], [0, 2, 4]),
        ("content = care", [0, 1], [2, 3, 4]),
        ("form = SPRING or stimulus = S1", [], [0, 1, 2, 3, 4]),
    ],
)
def test_conditions_are_true_false_or_unknown(condition, true, false):
    content = [("care", "wounds"), ("care",), ("law",), ("law",), ("law", "consent")]
    bank = catalogue(5, topic=TOPICS.__getitem__, level=lambda at: at, content=content.__getitem__)
    truth = assembly.parse_condition(condition).evaluate(bank.attribute)
    assert [side.nonzero()[0].tolist() for side in truth] == [true, false]


@pytest.mark.parametrize(
    "condition", ["len(item)", "a = ", "a = b c", "a < high", "a in (1, 2", "a = 'open", "(" * 500, "a = 1 and"]
)
def test_bad_conditions_are_refused(condition):
    with pytest.raises(Refusal, match="row 2, column condition"):
        blueprint(("C", "exclude", condition))


def test_every_problem_in_a_table_is_listed():
    with pytest.raises(Refusal) as refusal:
        blueprint(
            ("A", "counts", "", 1, 2),
            ("B", "count", "", 5, 2),
            ("C", "share", "", 30, None),
            ("D", "sum", "", 1, 2),
            ("E", "count", "", 1.5, "nan"),
            ("E", "include", "item = X", 1, None),
        )
    assert [(problem.row, problem.column) for problem in refusal.value.problems] == [
        (2, "type"), (3, "max"), (4, "min"), (5, "attribute"), (6, "min"), (6, "max"), (7, "min"), (7, "constraint"),
    ]  # fmt: skip
    assert blueprint(("A", "share", "", "25%", 0.3)).constraints[0].limits == (0.25, 0.3)


def test_a_misspelt_attribute_is_named():
    with pytest.raises(Refusal, match=r"Topic: .* 'topik'. Did you mean topic\?"):
        assembly.Specification(blueprint(("Topic", "count", "topik = 1", 1, 2)), catalogue(5, topic=str))
