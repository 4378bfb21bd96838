from importlib import import_module
from typing import Any

from django.apps import AppConfig, apps
from django.core.management import call_command
from django.db.models.signals import post_migrate


def create_cache_table(**signal: Any) -> None:
    call_command("createcachetable", verbosity=0)


class AccountsConfig(AppConfig):
    name = "itembank.accounts"

    def ready(self) -> None:
        import_module("itembank.accounts.events")
        post_migrate.connect(create_cache_table, sender=apps.get_app_config("itembank"))
