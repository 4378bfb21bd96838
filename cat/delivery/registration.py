import itembank.api.registration  # noqa: F401
