"""Separate sets of sources for separate deals. Each has a name and a folder of uploads under vmao's home."""

import os
import shutil
import uuid
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from ..config.settings import Settings
from ..schema.errors import InputError, StorageError
from ..schema.record import content_id
from ..schema.text import CONTROL
from ..sources.readers.archives import is_shown
from .uploads import path_inside

_LONGEST_NAME = 60


@dataclass(frozen=True)
class SourceSet:
    id: str
    name: str
    uploads: Path
    given: tuple[Path, ...] = ()
    """The user's own folders and files, from the setting `docs`. They are only ever read."""

    @property
    def docs(self) -> tuple[Path, ...]:
        """What a run on this set reads."""
        filled = self.uploads.is_dir() and any(map(is_shown, os.listdir(self.uploads)))
        return (*self.given, self.uploads) if filled else self.given

    def remove(self, name: str) -> None:
        """Delete an uploaded file, and the folders that this leaves empty."""
        if not (path := path_inside(self.uploads, name)).is_file():
            raise InputError(f"No file called {name} was uploaded to {self.name}.")
        path.unlink()
        while (path := path.parent) != self.uploads and not any(path.iterdir()):
            path.rmdir()


class SourceSets:
    """The sets in vmao's home. A method raises `InputError` for an unknown id, or a name that is taken."""

    def __init__(self, settings: Settings) -> None:
        self._folder, self._given = settings.home / "sets", settings.docs

    def all(self) -> list[SourceSet]:
        """Return the set of the setting `docs`, if there is one, and then those that were made, by name."""
        named = {path.parent.name: path.read_text("utf-8") for path in self._folder.glob("*/name.txt")}
        made = sorted((self._set(id_, name) for id_, name in named.items()), key=lambda each: each.name.casefold())
        if not self._given:
            return made
        name = ", ".join(path.name or str(path) for path in self._given)
        return [self._set(content_id("d", *map(str, self._given)), name, self._given), *made]

    def get(self, id_: str) -> SourceSet:
        if found := next((each for each in self.all() if each.id == id_), None):
            return found
        raise InputError("There is no such set of sources. It may have been deleted: choose another.")

    def holding(self, docs: Iterable[str | Path]) -> SourceSet | None:
        """Return the set that has these folders and files, if any."""
        paths = set(map(Path, docs))
        return next((each for each in self.all() if paths and paths - {each.uploads} == set(each.given)), None)

    def name_for(self, docs: Collection[str]) -> str:
        """Return the name of the set that has these folders and files, or else their own names."""
        return found.name if (found := self.holding(docs)) else ", ".join(Path(doc).name for doc in docs)

    def create(self, name: str) -> SourceSet:
        return self._save_name(uuid.uuid4().hex[:8], name)

    def rename(self, id_: str, name: str) -> SourceSet:
        return self._save_name(self._editable(id_).id, name)

    def delete(self, id_: str) -> None:
        """Delete a set with its uploads. Runs on it keep their quotes."""
        shutil.rmtree(self._editable(id_).uploads.parent)

    def _editable(self, id_: str) -> SourceSet:
        if (found := self.get(id_)).given:
            raise InputError(f"{found.name} comes from --docs, so it can't be renamed or deleted here.")
        return found

    def _save_name(self, id_: str, name: str) -> SourceSet:
        name = " ".join(CONTROL.sub("", name).split())
        if not 0 < len(name) <= _LONGEST_NAME:
            raise InputError(f"Give the set a name of up to {_LONGEST_NAME} characters.")
        if any(each.name.casefold() == name.casefold() and each.id != id_ for each in self.all()):
            raise InputError(f"There is a set called {name} already: choose another name.")
        try:
            (self._folder / id_).mkdir(parents=True, exist_ok=True, mode=0o700)
            (self._folder / id_ / "name.txt").write_text(name, "utf-8")
        except OSError as error:
            raise StorageError(f"Can't keep the set in {self._folder}: {error.strerror}.") from None
        return self._set(id_, name)

    def _set(self, id_: str, name: str, given: tuple[Path, ...] = ()) -> SourceSet:
        return SourceSet(id_, name, self._folder / id_ / "uploads", given)
