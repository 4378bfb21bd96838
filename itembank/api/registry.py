"""How an app adds routes. They are named as strings, so that a command loads none of them."""

ROUTE_MODULES: list[tuple[str, str]] = []


def register_routes(module: str, prefix: str = "api/v1/") -> None:
    """Serve the module's `urlpatterns` under `prefix`. Call it from the app's `registration`."""
    ROUTE_MODULES.append((prefix, module))
