"""The site's settings, with a throwaway home and a database file that threads can share."""

import atexit
import gc
import os
import shutil
import tempfile

os.environ["ITEMBANK_HOME"] = tempfile.mkdtemp(prefix="itembank-tests-")
atexit.register(shutil.rmtree, os.environ["ITEMBANK_HOME"], ignore_errors=True)
# Playwright keeps an event loop running in the thread that uses the database.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
# With this many modules loaded, the default threshold has the collector walk them over and over.
gc.set_threshold(50_000)

from itembank.site.settings import *  # noqa: E402, F403
from itembank.site.settings import DATABASES, HOME  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
# A live server's threads would otherwise keep the test database open.
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
