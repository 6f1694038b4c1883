"""Reads the files in a `.zip`, within limits on their size, number and nesting."""

import io
import stat
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from ...config.settings import Settings
from ...schema.errors import InputError
from . import check_size, check_unpacked_size, printable

MOST_FILES = 10_000
DEEPEST = 3
"""Archives within one another."""
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "$recycle.bin"}

Member = tuple[str, bytes | InputError]
"""A file's path in its archive, and its bytes or why they can't be had."""


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_shown(name: str) -> bool:
    """Whether a file or folder is the user's, and not a hidden one, a lock file or a system's clutter."""
    return not name.startswith((".", "~$")) and name.lower() not in _CLUTTER


def members(file: str | IO[bytes], settings: Settings) -> Iterator[Member]:
    """Yield an archive's files, and those of the archives in it. Raises `InputError` if it can't be opened."""
    return _Unpacker(settings).members(file, 1)


class _Unpacker:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._files, self._bytes = settings, 0, 0

    def members(self, file: str | IO[bytes], depth: int) -> Iterator[Member]:
        try:
            archive = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise InputError("it is corrupt, or not a zip archive") from None
        except OSError as error:
            raise InputError(error.strerror) from None
        entries = [(_name(entry), entry) for entry in archive.infolist()]
        entries = [(n, e) for n, e in entries if n[-1:] != "/" and all(is_shown(p) or p == ".." for p in n.split("/"))]
        self._check_limits([entry for _, entry in entries], depth)
        for name, entry in entries:
            try:
                data = self._read(archive, name, entry)
                if is_archive(name):
                    yield from ((f"{name}/{inner}", item) for inner, item in self.members(io.BytesIO(data), depth + 1))
                else:
                    yield name, data
            except InputError as error:
                yield name, error
        archive.close()

    def _check_limits(self, entries: list[zipfile.ZipInfo], depth: int) -> None:
        """Sizes are as the archive states them, and `zipfile` unpacks no more than that."""
        files, size = self._files + len(entries), self._bytes + sum(entry.file_size for entry in entries)
        if not entries:
            raise InputError("it is empty of files")
        if depth > DEEPEST:
            raise InputError(f"it lies within {DEEPEST} other archives, which is too deep: unpack it")
        if files > MOST_FILES:
            raise InputError(f"it makes {files:,} files, and an archive may hold {MOST_FILES:,}: unpack it")
        check_unpacked_size(size, self._settings)
        self._files, self._bytes = files, size

    def _read(self, archive: zipfile.ZipFile, name: str, entry: zipfile.ZipInfo) -> bytes:
        if name.startswith("/") or ".." in name.split("/") or name[1:3] == ":/":
            raise InputError("its path leads outside the archive")
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise InputError("it is a link, and those in an archive aren't followed")
        if entry.flag_bits & 1:
            raise InputError("it is encrypted: unpack the archive with its password")
        check_size(entry.file_size, self._settings)
        try:
            with archive.open(entry) as packed:
                return packed.read(entry.file_size)
        except NotImplementedError:
            raise InputError("it is compressed in a way that isn't supported: unpack the archive") from None
        except Exception as error:  # Each kind of compression raises its own.
            raise InputError(f"it is corrupt ({error!s:.120})") from None


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    # macOS writes names in UTF-8 without saying so.
    with suppress(UnicodeError):
        name = name if entry.flag_bits & 0x800 else name.encode("cp437").decode()
    return "/".join(part for part in printable(name).replace("\\", "/").split("/") if part != ".")
