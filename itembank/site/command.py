"""The `itembank` command."""

import os

from django.core.management import execute_from_command_line


def main() -> None:
    # Not `setdefault`: another project's settings in the environment must not take over this command.
    os.environ["DJANGO_SETTINGS_MODULE"] = "itembank.site.settings"
    execute_from_command_line()
