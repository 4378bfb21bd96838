from importlib import import_module

from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate

# Each of these registers its pages and panels when it is imported.
REGISTRATIONS = [
    "itembank.writing.registration",
    "itembank.review.registration",
    "itembank.finding.registration",
    "itembank.api.registration",
]


class ItembankConfig(AppConfig):
    name = "itembank"

    def ready(self) -> None:
        from django_q.signals import post_spawn

        from itembank.guards import install
        from itembank.runs import sweep, warming

        pre_migrate.connect(install.before_migrations, sender=self)
        post_migrate.connect(install.after_migrations, sender=self)
        post_migrate.connect(sweep.schedule, sender=self)
        post_spawn.connect(warming.warm_kernels)
        for module in REGISTRATIONS:
            import_module(module)
