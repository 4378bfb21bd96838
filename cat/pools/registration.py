from cat.pools import pages
from itembank.admin.extensions import register_button, register_page, register_panel
from itembank.models import Bank, Exam

register_page("banks/<int:pk>/exams/new/", pages.create_exam_page, "create_exam")
register_page("exams/<int:pk>/rules/", pages.rules_page, "exam_rules")
register_page("exams/<int:pk>/pools/import/", pages.import_pool_page, "import_pool")
register_button(Bank, pages.bank_buttons)
register_button(Exam, pages.exam_buttons)
register_panel(Exam, pages.rules_panel)
