from itembank.models import Revision
from itembank.models.reviews import Notice, ReviewTask, TaskState
from itembank.review.deciding import accept
from itembank.review.submitting import submit
from itembank.writing.actions import create_item

STEM = "Which organ makes insulin?"


def wording(stem=STEM, **fields):
    options = [{"id": "A", "text": "The liver"}, {"id": "B", "text": "The pancreas"}]
    parts = {"item_type": "single-choice", "stem": stem, "options": options, "key": {"correct": ["B"]}}
    return Revision(**(parts | fields))


def submitted(writer, bank, **fields):
    item = create_item(writer, bank, wording(**fields))
    submit(writer, [item])
    item.refresh_from_db()
    return item


def due(item):
    return ReviewTask.objects.get(review__item=item, state=TaskState.DUE)


def approved(team, bank):
    item = submitted(team.writer, bank)
    accept(team.reviewer, due(item))
    item.refresh_from_db()
    return item


def status(item):
    item.refresh_from_db()
    return item.status


def news(actor):
    return list(Notice.objects.filter(user=actor.user).order_by("pk").values_list("text", flat=True))
