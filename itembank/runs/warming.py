"""Loads the compiled kernels ahead of the first request, compiling them if this machine never has."""

from typing import Any

from django.utils.module_loading import import_string

_WARMERS: list[str] = []


def register_warmer(path: str) -> None:
    """`path` names a function that calls an app's kernels on a small input."""
    _WARMERS.append(path)


def warm_kernels(**signal: Any) -> None:
    for path in _WARMERS:
        import_string(path)()
