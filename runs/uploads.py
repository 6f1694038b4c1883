"""Files that a user hands over, kept inside a folder of vmao's home."""

import filecmp
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ..config.settings import Settings
from ..schema.errors import InputError, StorageError
from ..schema.text import CONTROL
from ..sources.readers import check_size
from ..sources.readers.archives import is_shown

_LONGEST_NAME, _DEEPEST = 200, 20


class NameTaken(InputError):
    """Another file has this name already, and would be replaced."""


def path_inside(folder: Path, name: str) -> Path:
    """Return the path under `folder` for a name such as `deal/a.pdf`. Raises `InputError` if it leads elsewhere."""
    parts = name.replace("\\", "/").split("/")
    plain = all(part.strip() and is_shown(part) and len(os.fsencode(part)) <= _LONGEST_NAME for part in parts)
    if CONTROL.search(name) or not plain or len(parts) > _DEEPEST or not folder.joinpath(*parts).is_relative_to(folder):
        raise InputError(f"{name!r} is hidden, too long or not a plain file name: rename it.")
    return folder.joinpath(*parts)


def check_upload_size(name: str, size: int, settings: Settings) -> None:
    """Raise `InputError` if a file of this size is empty, or over `max_file_mb`."""
    try:
        check_size(size, settings)
    except InputError as error:
        raise InputError(f"{name} was not added, because {error}.") from None


def save_upload(folder: Path, name: str, chunks: Iterable[bytes], settings: Settings, *, replace: bool = False) -> Path:
    """Write a file under `folder`, whole or not at all, and return its path.

    Raises `NameTaken` if another file has its name, unless `replace` is set, and `InputError` for its name or size.
    """
    path = path_inside(folder, name)
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        # Hidden, so that nothing reads it before it is whole.
        with tempfile.TemporaryDirectory(prefix=".", dir=folder) as hidden:
            with open(part := Path(hidden, "part"), "wb") as file:
                for chunk in filter(None, chunks):
                    check_upload_size(name, file.tell() + len(chunk), settings)
                    file.write(chunk)
                check_upload_size(name, file.tell(), settings)
            if path.is_file() and filecmp.cmp(path, part, shallow=False):
                return path
            if path.is_file() and not replace:
                raise NameTaken(f"Another file is called {name} already.")
            path.parent.mkdir(parents=True, exist_ok=True)
            return part.replace(path)
    except (IsADirectoryError, NotADirectoryError, FileExistsError):
        raise InputError(f"{name} would give a file and a folder the same name: rename it.") from None
    except OSError as error:
        raise StorageError(f"Can't keep {name} in {folder}: {error.strerror}.") from None
