from functools import partial

from django.apps import apps
from django.db.models.signals import post_migrate

import itembank.api.registration  # noqa: F401
from cat.delivery import jobs, pages, panels
from itembank.admin.extensions import register_button, register_page, register_panel
from itembank.api.registry import register_routes
from itembank.models import Administration, Exam, Form, Pool, Sitting

register_routes("cat.delivery.routes")
post_migrate.connect(jobs.schedule, sender=apps.get_app_config("itembank"))

register_page("sittings/<uuid:pk>/hold/", pages.hold, "hold_sitting")
register_page("sittings/<uuid:pk>/lift-hold/", pages.lift, "lift_hold")
register_page("sittings/<uuid:pk>/void/", pages.void, "void_sitting")
register_page("sittings/<uuid:pk>/release/", partial(pages.release, model=Sitting), "release_sitting")
register_page("sittings/<uuid:pk>/add-time/", partial(pages.add_time, model=Sitting), "add_sitting_time")
register_page("sittings/<uuid:pk>/report/", pages.report, "candidate_report")
register_page("sittings/<uuid:pk>/player/", pages.player, "player")
register_page("administrations/<int:pk>/release/", partial(pages.release, model=Administration), "release_results")
register_page("administrations/<int:pk>/add-time/", partial(pages.add_time, model=Administration), "add_time")
register_page("forms/<int:pk>/open/", pages.open_form, "open_form")
register_page("forms/<int:pk>/close/", pages.close_form, "close_form")
register_page("forms/<int:pk>/try/", partial(pages.try_test, model=Form), "try_form")
register_page("pools/<int:pk>/try/", partial(pages.try_test, model=Pool), "try_pool")

register_button(Sitting, panels.sitting_buttons)
register_button(Administration, panels.administration_buttons)
register_button(Exam, panels.exam_buttons)
register_button(Pool, panels.pool_buttons)
register_button(Form, panels.form_buttons)
register_panel(Sitting, panels.sitting_panel)
register_panel(Administration, panels.administration_panel)
register_panel(Form, panels.form_panel)
