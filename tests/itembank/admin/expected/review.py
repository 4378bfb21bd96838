"""Review, assignments and notices. The sample draft is the writer's, and has not been sent to the reviewer."""

from datetime import date

from itembank.models.reviews import Notice
from itembank.notices import notify
from tests.itembank.admin.expected.writing import WRITERS, the_draft
from tests.itembank.admin.table import (
    BUILDERS,
    EVERYONE,
    MANAGER,
    MANAGERS,
    REVIEWER,
    VIEWERS,
    WRITER,
    Expect,
    marked,
    person,
)


def add_rows(bank):
    bank.assignments.create(writer=person(bank, WRITER), count=1, due=date(2030, 1, 1), instructions=marked(bank))
    notify([person(bank, MANAGER)], bank, marked(bank))


PAGES = {
    "my_items": Expect(WRITERS),
    "review_queue": Expect({REVIEWER, *VIEWERS}),
    "item_review": Expect({WRITER, *VIEWERS}, the_draft),
    **dict.fromkeys(["submit_item", "withdraw_item"], Expect(WRITERS, the_draft)),
    "change_status": Expect(BUILDERS),
    **dict.fromkeys(["review_steps", "change_assignment", "new_assignment", "assign_needs"], Expect(MANAGERS)),
    **dict.fromkeys(["assignments", "assignment"], Expect({WRITER, *VIEWERS})),
    **dict.fromkeys(["notices", "read_notices"], Expect(EVERYONE)),
    "open_notice": Expect(MANAGERS, lambda bank: {"pk": Notice.objects.get(user=person(bank, MANAGER)).pk}),
}
