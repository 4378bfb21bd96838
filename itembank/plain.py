"""Values as plain JSON, and their hashes."""

import hashlib
import json
from typing import Any

import numpy as np
from pydantic_core import from_json, to_json


def plain(value: Any) -> Any:
    """Lists, dicts and scalars in place of arrays, dataclasses and dates. NaN and infinity become None."""
    return from_json(to_json(value, inf_nan_mode="null", fallback=lambda array: array.tolist()))


def content_hash(*parts: Any) -> str:
    """SHA-256 of arrays and of anything that `plain` takes, whatever the order of a dict's keys."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(f"{part.dtype.str}{part.shape}".encode())
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(json.dumps(plain(part), sort_keys=True).encode() + b"\n")
    return digest.hexdigest()
