"""Prints the seconds that one command takes in a process that has already started, as the site and its worker have."""

import contextlib
import io
import os
import sys
import time

import django
from django.core.management import call_command
from django.urls import reverse

from itembank.runs.warming import warm_kernels


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "itembank.site.settings"
    django.setup()
    reverse("admin:index")
    warm_kernels()
    started = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        call_command(*sys.argv[1:])
    print(f"{time.perf_counter() - started:.1f}")


if __name__ == "__main__":
    main()
