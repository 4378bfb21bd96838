"""Settings of the API and its tokens."""

import environ

from itembank import __version__

API_APPS = ["oauth2_provider", "rest_framework", "drf_spectacular", "drf_spectacular_sidecar"]

# For each token or person, in each server process.
API_REQUESTS_PER_MINUTE = environ.Env().int("ITEMBANK_API_RATE", default=60_000)

OAUTH2_PROVIDER_APPLICATION_MODEL = "oauth2_provider.Application"
OAUTH2_PROVIDER = {"COMPLIANT_BCP_RFC9700_TOKEN_STORAGE": True, "ACCESS_TOKEN_EXPIRE_SECONDS": 3600}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "itembank.api.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["itembank.api.authentication.HasScope"],
    "DEFAULT_THROTTLE_CLASSES": ["itembank.api.limits.RateLimit"],
    "DEFAULT_PARSER_CLASSES": ["itembank.api.limits.LimitedJsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "itembank.api.schema.RouteSchema",
    "EXCEPTION_HANDLER": "itembank.api.errors.error_reply",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Itembank",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`. A bank's manager makes tokens on the bank's page.",
    "VERSION": __version__,
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "AUTHENTICATION_WHITELIST": ["itembank.api.authentication.BearerAuthentication"],
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    # By default the page would send the document's address to an outside validator.
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}
