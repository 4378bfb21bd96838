import pytest

from itembank.models import Role
from itembank.writing.hints import hints
from itembank.writing.similar import similar_items
from tests.itembank.writing.drafts import STEM, choices, draft

IMAGE = "media:0123456789abcdef0123.png"


@pytest.mark.parametrize(
    ("options", "stem", "hint"),
    [
        ((), STEM, None),
        (("Check the potassium level first", "Give it", "Wait"), STEM, "longest option"),
        (("Iron", "Zinc", "All of the above"), STEM, "All of the above"),
        (("Iron", "Zinc", "Never check"), STEM, "usually wrong"),
        (("Iron", "Zinc", "zinc."), STEM, "B and C are the same"),
        (("5 mL", "5 ML"), STEM, None),
        ((), "Which is not a sign?", "“not” is easy to miss"),
        ((), "All are signs except:", "“except” is easy to miss"),
        ((), "Which is **not** a sign? Which is NOT?", None),
        ((), "She has not eaten. Which is needed at least daily?", None),
        ((), f"![]({IMAGE}) Which?", "alt text"),
        ((), f"![scan1.png]({IMAGE}) Which?", "alt text"),
        ((), f"![A rhythm strip]({IMAGE}) Which?", None),
        ((), r"Which is $\fraction{1}{2}$?", "cannot be read"),
    ],
)
def test_hints(options, stem, hint):
    assert [hint in each for each in hints(choices(*options, stem=stem))] == ([True] if hint else [])


def test_similar_items_are_ranked_among_those_that_may_be_seen(bank, member):
    writer, manager = member(bank, Role.WRITER), member(bank, Role.MANAGER)
    item, twin = draft(writer, bank), draft(manager, bank)
    reworded = draft(
        writer, bank, "Potassium", "Calcium", stem="Before giving digoxin, the nurse checks which electrolyte?"
    )
    draft(writer, bank, "Gloves", "A mask", stem="What should the nurse put on before entering the room?")
    assert [match.item for match in similar_items(writer, item)] == [reworded]
    for _ in range(2):
        assert [match.item for match in similar_items(manager, item)] == [twin, reworded]
    assert bank.audit_events.filter(action="view item excerpt", actor=manager.name).count() == 2
