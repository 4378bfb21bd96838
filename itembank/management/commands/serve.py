import os
import signal
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import waitress
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.core.wsgi import get_wsgi_application

import itembank
from itembank.management.base import check_migrated
from itembank.runs.warming import warm_kernels

_WORKER = [sys.executable, "-m", "itembank", "qcluster"]
_CODE_FOLDER = Path(itembank.__file__).parents[1]


class Command(BaseCommand):
    help = "Serve the site on this machine alone, with a worker for queued runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="0 takes any free port.")

    def handle(self, *args: Any, **options: Any) -> None:
        check_migrated()
        self.stderr.write("Loading the kernels. The first start on a machine compiles them.", style_func=str)
        warm_kernels()
        try:
            server: Any = waitress.create_server(
                get_wsgi_application(), host="127.0.0.1", port=options["port"], threads=8
            )
        except (OSError, OverflowError, ValueError) as error:
            raise CommandError(
                f"Cannot serve on port {options['port']} ({error}). Choose another with --port."
            ) from None
        signal.signal(signal.SIGTERM, lambda number, frame: sys.exit())
        environment = os.environ | {"ITEMBANK_HOME": str(settings.HOME)}
        with subprocess.Popen(_WORKER, cwd=_CODE_FOLDER, env=environment) as worker:
            try:
                self.stdout.write(f"Itembank is at http://127.0.0.1:{server.effective_port}/ (Ctrl-C stops it).")
                self.stdout.flush()
                server.run()
            finally:
                worker.terminate()
