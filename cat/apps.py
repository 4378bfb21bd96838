from importlib import import_module

from django.apps import AppConfig

# Each of these registers its kinds of run, pages and panels when it is imported.
REGISTRATIONS: list[str] = [
    "cat.pools.registration",
    "cat.comparability.registration",
    "cat.pool_assembly.registration",
    "cat.studies.registration",
    "cat.delivery.registration",
]


class CatConfig(AppConfig):
    name = "cat"

    def ready(self) -> None:
        for module in REGISTRATIONS:
            import_module(module)
