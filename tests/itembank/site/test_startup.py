import subprocess
import sys

LOAD_THE_SITE = """
import sys
import django
django.setup()
import itembank.site.urls, cat.engine.rules
print(*sorted({"numba", "scipy"} & sys.modules.keys()))
"""


def test_urls_admin_and_rules_load_neither_numba_nor_scipy():
    loaded = subprocess.run([sys.executable, "-c", LOAD_THE_SITE], capture_output=True, text=True, check=True)
    assert loaded.stdout.split() == []


def test_the_migrations_match_the_models(db, settings):
    settings.MIGRATION_MODULES = {}  # Undoes --no-migrations.
    from django.core.management import call_command

    assert call_command("makemigrations", "--check", "--dry-run", verbosity=0) is None
