"""The catalog: a SQLite database of the passages read from files, and of their embeddings.

Every library under one home shares it, so a file is read once whichever folder it is reached by.
Each file is one transaction, so a crash loses at most the files that were being read.
"""

import json
import os
import re
import shutil
import sqlite3
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ....config.settings import Settings
from ....schema.errors import SettingsError
from ...passage import Passage, Placing
from ..document import FORMAT, CatalogEntry

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, entry TEXT);
CREATE TABLE IF NOT EXISTS passages (
    file INTEGER, number INTEGER, text TEXT, locator TEXT, page INTEGER, heading TEXT, date TEXT, ocr INTEGER,
    placing TEXT, PRIMARY KEY (file, number));
CREATE TABLE IF NOT EXISTS vectors (
    file INTEGER, number INTEGER, model TEXT, vector BLOB, PRIMARY KEY (file, number, model));
"""
_PASSAGE = "SELECT text, locator, page, heading, date, ocr FROM passages WHERE file = ?"

Address = tuple[int, int]
"""A passage's file, by its key, and its number in that file."""


def index_folder(settings: Settings) -> Path:
    return settings.home / "index" / f"v{FORMAT}"


class DamagedIndex(SettingsError):
    """The catalog's file is not as it was written, and must be made again."""


def write_error(folder: Path, error: Exception) -> SettingsError:
    """Return the error to raise when the index in `folder` can't be written."""
    # SQLite reports some writes to a full disk as a bare I/O error, and tantivy gives only a message.
    is_full = folder.is_dir() and shutil.disk_usage(folder).free < 100_000
    if is_full or re.search(r"(?i)no space left|disk is full|quota exceeded", str(error)):
        return SettingsError(f"The disk that holds the index, {folder}, is full: free some space, or set VMAO_HOME.")
    return SettingsError(f"The index can't be kept in {folder} ({error}): set VMAO_HOME.")


class Catalog:
    """Safe to share between threads and processes. Any method may raise `DamagedIndex` or a `write_error`."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "catalog.sqlite"

    def create(self) -> None:
        with self._connected() as db:
            db.executescript(_SCHEMA)

    def discard(self) -> None:
        for file in self._path.parent.glob(f"{self._path.name}*"):
            file.unlink(missing_ok=True)

    def entries(self, root: Path) -> dict[str, CatalogEntry]:
        """Return the entries of `root` and of all under it, by path."""
        under = os.fsencode(os.path.join(root, ""))
        with self._connected() as db:
            sql = "SELECT path, entry FROM files WHERE path = ? OR path BETWEEN ? AND ?"
            rows = db.execute(sql, (os.fsencode(root), under, under + b"\xff" * 4))
            return {os.fsdecode(path): CatalogEntry(**json.loads(entry)) for path, entry in rows}

    def put(self, path: str, entry: CatalogEntry, passages: Iterable[Passage] = ()) -> None:
        with self._connected() as db:
            _forget(db, path, keeping=entry.key)
            db.execute("INSERT INTO files VALUES (?, ?)", (os.fsencode(path), json.dumps(asdict(entry))))
            rows = ((entry.key, number, *_row(passage)) for number, passage in enumerate(passages))
            db.executemany("INSERT OR IGNORE INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def forget(self, paths: Iterable[str]) -> None:
        with self._connected() as db:
            for path in paths:
                _forget(db, path)

    def passages(self, key: int, page: int | None = None) -> list[Passage]:
        with self._connected() as db:
            rows = db.execute(f"{_PASSAGE} AND (? IS NULL OR page = ?) ORDER BY number", (key, page, page))
            return [_passage(row) for row in rows]

    def sizes(self, keys: Iterable[int]) -> dict[int, int]:
        """Return the bytes of each file's passages, with their places and headings."""
        sql = "SELECT total(length(CAST(text || locator || heading AS BLOB)) + 70) FROM passages WHERE file = ?"
        with self._connected() as db:
            return {key: int(db.execute(sql, (key,)).fetchone()[0]) for key in keys}

    def at(self, addresses: Iterable[Address]) -> dict[Address, Passage]:
        """Return the passages that are still there: another process may have found that their file changed."""
        with self._connected() as db:
            return {a: _passage(row) for a in addresses for row in db.execute(f"{_PASSAGE} AND number = ?", a)}

    def placing(self, key: int, page: int | None) -> Placing | None:
        """Return where OCR found a page's words, or None if it didn't read the page."""
        with self._connected() as db:
            sql = "SELECT placing FROM passages WHERE file = ? AND page IS ? AND placing NOT NULL"
            return next((Placing(*json.loads(stored)) for (stored,) in db.execute(sql, (key, page))), None)

    def vectors(self, addresses: Iterable[Address], model: str) -> dict[Address, bytes]:
        sql = "SELECT vector FROM vectors WHERE file = ? AND number = ? AND model = ?"
        with self._connected() as db:
            return {a: vector for a in addresses for (vector,) in db.execute(sql, (*a, model))}

    def keep_vectors(self, vectors: dict[Address, bytes], model: str) -> None:
        # They can be made again, so a full disk needn't stop a search.
        with suppress(SettingsError), self._connected() as db:
            rows = ((*address, model, vector) for address, vector in vectors.items())
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)

    @contextmanager
    def held_open(self) -> Generator[None]:
        """Keep a connection open during many writes, since SQLite syncs to disk whenever its last connection closes."""
        with self._connected() as db:
            db.execute("SELECT 1 FROM files LIMIT 1").fetchall()
            yield

    @contextmanager
    def _connected(self) -> Generator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=120, isolation_level="IMMEDIATE")) as db, db:
                db.execute("PRAGMA synchronous = NORMAL")
                yield db
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            if re.search("IOERR|FULL|READONLY|CANTOPEN|BUSY|LOCKED|PERM", getattr(error, "sqlite_errorname", "")):
                raise write_error(self._path.parent, error) from None
            raise DamagedIndex(f"The index in {self._path.parent} is damaged ({error}): delete that folder.") from None


def _passage(row: Sequence[Any]) -> Passage:
    # SQLite doesn't notice when the last page of a long text is zeroed. No reader lets a NUL through.
    if not all(isinstance(text, str) and "\0" not in text for text in (row[0], row[1], row[3])):
        raise sqlite3.DatabaseError("a passage is not as it was written")
    return Passage(*row)


def _row(p: Passage) -> tuple[object, ...]:
    return p.text, p.locator, p.page, p.heading, p.date, p.ocr, p.placing and json.dumps(p.placing)


def _forget(db: sqlite3.Connection, path: str, keeping: int | None = None) -> None:
    for (entry,) in db.execute("DELETE FROM files WHERE path = ? RETURNING entry", (os.fsencode(path),)).fetchall():
        if (key := json.loads(entry)["key"]) != keeping:
            db.execute("DELETE FROM passages WHERE file = ?", (key,))
            db.execute("DELETE FROM vectors WHERE file = ?", (key,))
