"""Settings of logins, sessions and email. The environment variables are listed in docs/access.md."""

import environ

_env = environ.Env()

ACCOUNT_APPS = [
    "itembank.accounts",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
]
ACCOUNT_MIDDLEWARE = ["allauth.account.middleware.AccountMiddleware", "itembank.accounts.sessions.middleware"]

SITE_URL = _env.str("ITEMBANK_URL", default="").rstrip("/")
EMAIL_IS_SET_UP = bool(_env.str("ITEMBANK_EMAIL_URL", default=""))
_mail = _env.email_url("ITEMBANK_EMAIL_URL") if EMAIL_IS_SET_UP else _env.email_url_config("dummymail://")
_smtp = {
    "host": _mail["EMAIL_HOST"],
    "port": _mail["EMAIL_PORT"],
    "username": _mail["EMAIL_HOST_USER"],
    "password": _mail["EMAIL_HOST_PASSWORD"],
    "use_tls": _mail.get("EMAIL_USE_TLS"),
    "use_ssl": _mail.get("EMAIL_USE_SSL"),
    "timeout": 10,
}
MAILERS = {"default": {"BACKEND": _mail["EMAIL_BACKEND"], "OPTIONS": _smtp if _smtp["host"] else {}}}
DEFAULT_FROM_EMAIL = _env.str("ITEMBANK_EMAIL_FROM", default="itembank@localhost")

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "admin:index"
LOGOUT_REDIRECT_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
PASSWORD_RESET_TIMEOUT = 3600
ACCOUNT_ADAPTER = "itembank.accounts.adapters.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "Itembank: "

SESSION_COOKIE_AGE = 60 * _env.int("ITEMBANK_IDLE_MINUTES", default=30)
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
ACCOUNT_SESSION_REMEMBER = False

# One limit covers wrong passwords and wrong codes.
LOCKOUT_MINUTES = 15
ACCOUNT_RATE_LIMITS = {"login": "120/m/ip", "login_failed": f"30/m/ip,10/{LOCKOUT_MINUTES}m/key"}
ALLAUTH_TRUSTED_PROXY_COUNT = _env.int("ITEMBANK_PROXIES", default=0)
# Failures and used codes are counted here, so every process must share it.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "itembank_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

REQUIRE_SECOND_FACTOR = _env.bool("ITEMBANK_REQUIRE_TWO_FACTOR", default=False)
MFA_TOTP_ISSUER = "Itembank"
# The code before or after the current one passes too, since phones' clocks drift.
MFA_TOTP_TOLERANCE = 1
MFA_ALLOW_UNVERIFIED_EMAIL = True

SOCIALACCOUNT_ADAPTER = "itembank.accounts.adapters.SingleSignOnAdapter"
SOCIALACCOUNT_EMAIL_AUTHENTICATION = SOCIALACCOUNT_EMAIL_AUTHENTICATION_AUTO_CONNECT = True
if _issuer := _env.str("ITEMBANK_OIDC_URL", default=""):
    _provider = {
        "provider_id": "sso",
        "name": _env.str("ITEMBANK_OIDC_NAME", default="single sign-on"),
        "client_id": _env.str("ITEMBANK_OIDC_CLIENT_ID"),
        "secret": _env.str("ITEMBANK_OIDC_SECRET"),
        "settings": {"server_url": _issuer, "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}
