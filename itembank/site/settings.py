"""Settings, safe by default. The environment variables are listed in docs/running.md."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import django_stubs_ext
import environ

from itembank.site.account_settings import *  # noqa: F403
from itembank.site.account_settings import ACCOUNT_APPS, ACCOUNT_MIDDLEWARE
from itembank.site.api_settings import *  # noqa: F403
from itembank.site.api_settings import API_APPS
from itembank.site.home import home_folder, secret_key

django_stubs_ext.monkeypatch()
env = environ.Env()
HOME = home_folder()

SECRET_KEY = env.str("ITEMBANK_SECRET_KEY", default="") or secret_key(HOME)
DEBUG = env.bool("ITEMBANK_DEBUG", default=False)
ALLOWED_HOSTS = env.list("ITEMBANK_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])

INSTALLED_APPS = [
    "itembank",
    "analysis",
    "cat",
    "unfold.apps.BasicAppConfig",
    "itembank.admin.config.SiteConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    *ACCOUNT_APPS,
    *API_APPS,
    "django_q",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    *ACCOUNT_MIDDLEWARE,
]
ROOT_URLCONF = "itembank.site.urls"
WSGI_APPLICATION = "itembank.site.wsgi.application"

# A checkout keeps templates at its top level; the wheel has them inside this app.
_PACKAGE = Path(__file__).resolve().parents[1]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [] if (_PACKAGE / "templates").is_dir() else [_PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

_database: dict[str, Any] = (
    env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", default="")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "itembank.sqlite3"}
)
if _database["ENGINE"].endswith("sqlite3"):
    # Lets the web process and the worker write in turn, and keeps every acknowledged write through a power cut.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"

STATIC_URL = "static/"
PLOTLY_SCRIPT = Path(str(files("plotly") / "package_data" / "plotly.min.js"))
STATICFILES_DIRS = [("plotly", PLOTLY_SCRIPT.parent)]
# Files are served from the installed packages, so there is no `collectstatic` step.
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = HOME / "media"

_TEAL = ["f0fdfa", "ccfbf1", "99f6e4", "5eead4", "2dd4bf", "14b8a6", "0f766e", "115e59", "134e4a", "0b3b38", "042f2e"]
UNFOLD = {
    "SITE_TITLE": "Itembank",
    "SITE_HEADER": "Itembank",
    "SITE_SYMBOL": "stacks",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": f"/{STATIC_URL}itembank/icon.svg"}],
    "STYLES": [f"/{STATIC_URL}itembank/reports.css", f"/{STATIC_URL}itembank/site.css"],
    "COLORS": {
        "primary": {
            str(shade): f"#{code}" for shade, code in zip([50, *range(100, 1000, 100), 950], _TEAL, strict=True)
        }
    },
}

_LONGEST_RUN = 6 * 3600
Q_CLUSTER = {
    "name": "itembank",
    "orm": "default",
    "workers": env.int("ITEMBANK_WORKERS", default=2),
    "queue_limit": 1,
    "timeout": _LONGEST_RUN,
    # A task's lease starts when it is fetched and is never renewed, so it must outlast the tasks ahead of it.
    "retry": 4 * _LONGEST_RUN,
    "ack_failures": True,
    "max_attempts": 1,
    "catch_up": False,
    "log_level": "WARNING",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "WARNING"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
}
