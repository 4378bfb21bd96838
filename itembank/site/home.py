"""The folder that holds a site's SQLite file, media and secret key."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path

import platformdirs


def home_folder() -> Path:
    home = Path(os.environ.get("ITEMBANK_HOME") or platformdirs.user_data_path("itembank")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def secret_key(home: Path) -> str:
    """Read the site's key, making one on first use. Processes that start together all get the same key."""
    path = home / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, contextlib.suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()
