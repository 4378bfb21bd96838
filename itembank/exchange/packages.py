"""The files that come with a document: the members of a zip, or the neighbours of a file on disk.

Nothing is ever unpacked to disk, and no address leads outside the package.
"""

import io
import posixpath
import zipfile
import zlib
from abc import ABC, abstractmethod
from pathlib import Path
from urllib.parse import unquote

from itembank.errors import Refusal
from itembank.exchange.grids import MAX_UNPACKED_BYTES

MAX_MEMBERS = 250_000
MAX_MEMBER_BYTES = 100 * 2**20

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OverflowError)


class Package(ABC):
    @abstractmethod
    def find(self, address: str, beside: str = "") -> str | None:
        """The path of the file that an address in the file `beside` means."""

    @abstractmethod
    def read(self, path: str) -> bytes: ...


def _resolve(address: str, beside: str) -> str:
    plain = address.strip().replace("\\", "/")
    return posixpath.normpath(posixpath.join(posixpath.dirname(beside), plain))


class Archive(Package):
    def __init__(self, name: str, data: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE:
            raise Refusal(f"{name} is a damaged zip file.") from None
        members = self._zip.infolist()
        if len(members) > MAX_MEMBERS:
            raise Refusal(f"{name} holds over the limit of {MAX_MEMBERS:,} files. Split it into several.")
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise Refusal(f"{name} unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MB. Split it into several.")
        if any(member.flag_bits & 1 for member in members):
            raise Refusal(f"{name} is protected by a password. Save it without one.")
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            # Python unpacks the other methods without a bound.
            raise Refusal(f"{name} uses an unusual method of compression. Zip it again with the standard one.")
        self._members = {
            _resolve(member.filename, ""): member
            for member in members
            if not member.filename.endswith("/") and "__MACOSX" not in member.filename
        }
        self.paths = list(self._members)
        self._by_ending: dict[str, str | None] = {}
        for path in self.paths:
            parts = path.casefold().split("/")
            for ending in ("/".join(parts[-length:]) for length in range(1, min(len(parts), 4) + 1)):
                self._by_ending[ending] = None if ending in self._by_ending else path

    def find(self, address: str, beside: str = "") -> str | None:
        """Real packages misplace files and miswrite their case, so the only file with that ending will do."""
        paths = [_resolve(spelling, beside) for spelling in (address, unquote(address.partition("?")[0]))]
        if exact := next((path for path in paths if path in self._members), None):
            return exact
        parts = paths[1].casefold().split("/")
        return next(filter(None, (self._by_ending.get("/".join(parts[-length:])) for length in (4, 3, 2, 1))), None)

    def read(self, path: str) -> bytes:
        member = self._members[path]
        if member.file_size > MAX_MEMBER_BYTES:
            raise Refusal(f"{path} is over the limit of {MAX_MEMBER_BYTES >> 20} MB for a file in a package")
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size + 1)
        except _DAMAGE:
            raise Refusal(f"{path} is damaged in the zip file") from None


class Folder(Package):
    """The folder of a file that a command was given. An upload has none."""

    def __init__(self, root: Path | None = None) -> None:
        self._root = root and root.resolve()

    def find(self, address: str, beside: str = "") -> str | None:
        path = _resolve(unquote(address), beside)
        try:
            file = self._root and (self._root / path).resolve()
            return path if file and self._root in file.parents and file.is_file() else None
        except (OSError, ValueError):
            return None

    def read(self, path: str) -> bytes:
        assert self._root
        with (self._root / path).open("rb") as file:
            data = file.read(MAX_MEMBER_BYTES + 1)
        if len(data) > MAX_MEMBER_BYTES:
            raise Refusal(f"{path} is over the limit of {MAX_MEMBER_BYTES >> 20} MB for a file in a package")
        return data
