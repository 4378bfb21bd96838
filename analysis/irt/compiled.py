"""How kernels are compiled, cached and spread over threads.

Kernels release the GIL and run from a pool made for each call, because none of numba's own threading
layers survives both a fork and concurrent callers.
"""

import hashlib
import inspect
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import platformdirs

_CACHE_ROOT = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("itembank")) / "kernels"
_source_hashes: dict[str, str] = {}


def kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """Compile a function with `numba.njit(**options)`, without the GIL and with a cache on disk.

    numba notices a change to the kernel's own file only, so the cache folder is also named after the kernel
    modules that the file imports. Constants that a kernel reads belong in one of those files.
    """

    def compile_lazily(function: Function) -> Function:
        default_folder = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(_CACHE_ROOT / _source_hash(function))
        try:
            return numba.njit(nogil=True, cache=True, error_model="numpy", **options)(function)
        finally:
            numba.config.CACHE_DIR = default_folder

    return compile_lazily


def _source_hash(function: Callable[..., Any]) -> str:
    if function.__module__ not in _source_hashes:
        imported = {
            value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
            for value in function.__globals__.values()
        }
        digest = hashlib.sha256(Path(inspect.getfile(function)).read_bytes())
        for module in sorted(imported & _source_hashes.keys()):
            digest.update(_source_hashes[module].encode())
        _source_hashes[function.__module__] = digest.hexdigest()[:16]
    return _source_hashes[function.__module__]


def default_threads() -> int:
    """The cores that this process may use, or `NUMBA_NUM_THREADS` where that is set."""
    return numba.config.NUMBA_NUM_THREADS


def map_threads[Task, Value](
    work: Callable[[Task], Value], tasks: Iterable[Task], threads: int | None = None
) -> list[Value]:
    """Apply `work` to each task, in order. Size tasks by the data alone, so that sums never depend on `threads`."""
    tasks = list(tasks)
    threads = min(threads or default_threads(), len(tasks))
    if threads <= 1:
        return [work(task) for task in tasks]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, tasks))
