"""The `itembank` command."""

import atexit
import gc
import os

from django.core.management import execute_from_command_line


def main() -> None:
    # Not `setdefault`: another project's settings in the environment must not take over this command.
    os.environ["DJANGO_SETTINGS_MODULE"] = "itembank.site.settings"
    # Walking the objects of so many modules, at the default rate and again at exit, adds a second to a command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    execute_from_command_line()
