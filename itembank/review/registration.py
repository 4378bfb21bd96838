from itembank.actors import ANY_ROLE, Permission
from itembank.admin.extensions import register_button, register_menu, register_page, register_panel
from itembank.models import Bank, Item, WritingNeed
from itembank.review.pages import assigning, lists, moving, reviewing, steps

register_menu("Work", "My items", "my_items", "draft", Permission.WRITE_ITEMS)
register_menu("Work", "Assignments", "assignments", "assignment", Permission.WRITE_ITEMS, Permission.VIEW)
register_menu("Work", "Review queue", "review_queue", "rate_review", Permission.REVIEW_ITEMS, Permission.VIEW)
register_menu("Work", "Notices", "notices", "notifications", *ANY_ROLE)

register_button(Item, moving.record_buttons, everyone=True)
register_panel(Item, moving.record_panel, everyone=True)
register_button(Bank, steps.bank_buttons)
register_button(WritingNeed, assigning.need_buttons)

register_page("my-items/", lists.my_items, "my_items")
register_page("review-queue/", lists.queue, "review_queue")
register_page("items/<int:pk>/review/", reviewing.review_page, "item_review")
register_page("items/<int:pk>/submit/", moving.submit_page, "submit_item")
register_page("items/<int:pk>/withdraw/", moving.withdraw_page, "withdraw_item")
register_page("items/<int:pk>/status/", moving.status_page, "change_status")
register_page("banks/<slug:code>/review-steps/", steps.steps_page, "review_steps")

register_page("assignments/", lists.assignments, "assignments")
register_page("assignments/<int:pk>/", assigning.assignment_page, "assignment")
register_page("assignments/<int:pk>/change/", assigning.change_assignment, "change_assignment")
register_page("banks/<slug:code>/assign/", assigning.new_assignment, "new_assignment")
register_page("banks/<slug:code>/assign-needs/", assigning.assign_needs, "assign_needs")

register_page("notices/", lists.notices, "notices")
register_page("notices/read/", lists.read_notices, "read_notices")
register_page("notices/<int:pk>/", lists.open_notice, "open_notice")
