"""Settings of the API and its tokens."""

API_APPS: list[str] = []
