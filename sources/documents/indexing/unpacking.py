"""Unpacks archives into the index's folder, so that their files can be opened by path like any others."""

import hashlib
import json
import os
import re
import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from filelock import FileLock

from ....config.settings import Settings
from ....schema.errors import InputError
from ...readers.archives import is_archive, members
from ..document import ListedFile
from .catalog import index_folder, write_error

_Item = tuple[str, str, str]
"""A member's name, where its copy is, and why there is none."""


def archives_folder(settings: Settings) -> Path:
    return index_folder(settings) / "archives"


def unpack(archive: ListedFile, settings: Settings) -> list[ListedFile]:
    """Return an archive's files, named as in `room.zip/dir/a.pdf`, or any other file alone."""
    if not is_archive(archive.source):
        return [archive]
    folder = archives_folder(settings) / hashlib.sha256(os.fsencode(os.path.abspath(archive.path))).hexdigest()[:24]
    folder.parent.mkdir(parents=True, exist_ok=True)
    manifest, stamp = folder / "manifest.json", f"{archive.stamp} {settings.max_file_mb}"
    with FileLock(folder.with_suffix(".lock")):
        with suppress(OSError, ValueError, KeyError):  # Copies that are damaged or out of date are made again.
            if (kept := json.loads(manifest.read_bytes()))["stamp"] == stamp:
                listed = [_list_copy(archive, folder, *item) for item in kept["items"]]
                if [file.stamp for file in listed] == kept["stamps"]:
                    return listed
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            items = _unpack(archive, folder, settings)
        except InputError as error:
            return [replace(archive, problem=str(error))]
        except OSError as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise write_error(folder.parent.parent, error) from None
        listed = [_list_copy(archive, folder, *item) for item in items]
        kept = {"of": os.path.abspath(archive.path), "stamp": stamp, "items": items}
        manifest.write_text(json.dumps(kept | {"stamps": [file.stamp for file in listed]}))
        return listed


def drop_orphans(settings: Settings) -> None:
    """Delete what was unpacked from archives that are gone."""
    for manifest in archives_folder(settings).glob("*/manifest.json"):
        with suppress(OSError, ValueError, KeyError):
            if not os.path.exists(json.loads(manifest.read_bytes())["of"]):
                shutil.rmtree(manifest.parent)


def _unpack(archive: ListedFile, folder: Path, settings: Settings) -> list[_Item]:
    items: list[_Item] = []
    uses = Counter[str]()
    for name, data in members(archive.path, settings):
        uses[name] += 1
        name = name if uses[name] == 1 else re.sub(r"(\.\w+)?$", rf" ({uses[name]})\1", name, count=1)
        # An archive mustn't choose where a file goes. Tables are named after a path's last two parts, so those stay.
        ending = (re.sub(r"[^\w .&()-]", "_", part)[-60:] for part in PurePosixPath(f"_/{name}").parts[-2:])
        copy = PurePosixPath(hashlib.sha256(name.encode()).hexdigest()[:16])
        if isinstance(data, bytes):
            (path := folder / (copy := copy.joinpath(*ending))).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        items.append((name, str(copy), "" if isinstance(data, bytes) else str(data)))
    return items


def _list_copy(archive: ListedFile, folder: Path, name: str, copy: str, problem: str) -> ListedFile:
    file = ListedFile(str(folder / copy), f"{archive.source}/{name}", archive.folder, problem=problem)
    return file if problem else file.with_status(os.stat(file.path))
