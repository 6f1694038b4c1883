"""Keeps each file's typed tables beside the index, so that a file is read only once.

`profiles` describes a file's tables, and `column_values` loads one. `bulk` stores a large CSV file as Parquet.
"""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from pydantic_core import from_json, to_json

from ....config.settings import Settings
from ....schema.errors import InputError, ToolError
from ....schema.record import Record, content_id
from ...documents.indexing.catalog import index_folder
from ...passage import SourceFile
from ..files import is_delimited, sheets_in
from ..structure.blocks import blocks
from ..structure.typed import typed_table
from .engine import SEPARATOR, connect, literal
from .profile import TableProfile, table_profile

BULK_BYTES = 4_000_000
"""DuckDB reads a delimited file that is larger."""

_FORMAT = 2
"""Of the stored files. Those of another format are made again."""


class _Profiles(Record):
    tables: tuple[TableProfile, ...]


def profiles(file: SourceFile, settings: Settings) -> tuple[TableProfile, ...]:
    """Return a profile for each table in the file. A file that can't be read gives one, with the `problem`."""
    with suppress(OSError, ValueError):
        return _Profiles.model_validate_json(_path(file, settings, "profiles").read_bytes()).tables
    try:
        return _store(file, _unchanged_content(file), settings)
    except ToolError:
        # It changed after the library read it. The library's next refresh takes it in, or says why not.
        return ()
    except InputError as error:
        return (TableProfile(problem=f"{file.source} can't be read as a table: {error}."),)


def rows_path(file: SourceFile, profile: TableProfile, settings: Settings) -> Path:
    """Return where a table's rows are kept."""
    return _path(file, settings, str(profile.place))


def checked_rows_path(file: SourceFile, profile: TableProfile, settings: Settings) -> Path:
    """Return `rows_path`, storing the rows if they are gone. Raises `ToolError` for a changed or unreadable file."""
    if profile.problem:
        raise ToolError(profile.problem, "integration")
    content = _unchanged_content(file)
    if not (path := rows_path(file, profile, settings)).exists():
        _store(file, content, settings)
    return path


def column_values(file: SourceFile, profile: TableProfile, settings: Settings) -> list[str]:
    """Return each column as its values between `SEPARATOR`s, a null being blank. Raises as `checked_rows_path` does."""
    path = checked_rows_path(file, profile, settings)
    if profile.bulk:
        found: list[str] = []
        with connect(settings.compute_memory_mb) as db:
            for n, column in enumerate(profile.columns):
                text = f"printf('%.15g', v{n})" if column.kind == "number" else f"v{n}::VARCHAR"
                sql = f"SELECT string_agg(coalesce({text}, ''), chr(31)) FROM read_parquet({literal(path)})"
                found.append(db.execute(sql).fetchone()[0])
        return found
    with suppress(ValueError):  # A damaged copy is made again.
        return from_json(path.read_bytes())
    _store(file, _unchanged_content(file), settings)
    return from_json(path.read_bytes())


def _path(file: SourceFile, settings: Settings, part: str) -> Path:
    """Each source file has a folder of its own, so that the copy of an edited file replaces the one before it."""
    folder = index_folder(settings) / "tables" / hashlib.sha256(os.fsencode(file.path)).hexdigest()[:24]
    version = content_id("", _FORMAT, file.hash, settings.encodings, settings.date_order, settings.decimal_mark)
    return folder / f"{version}.{part}"


def _unchanged_content(file: SourceFile) -> bytes:
    try:
        content = file.path.read_bytes()
    except OSError as error:
        raise ToolError(f"{file.source} can't be read: {error.strerror}.", "integration") from None
    if hashlib.sha256(content).hexdigest() != file.hash:
        problem = f"{file.source} has changed since it was indexed. Ask again to use it as it is now."
        raise ToolError(problem, "integration")
    return content


def _store(file: SourceFile, content: bytes, settings: Settings) -> tuple[TableProfile, ...]:
    listing = _path(file, settings, "profiles")
    listing.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=listing.parent.parent) as scratch:
        drafts = Path(scratch)
        if bulk := len(content) > BULK_BYTES and is_delimited(content, file.source):
            from .bulk import read_bulk

            found = read_bulk(content, settings, drafts)
        else:
            found = _read_whole(content, file.source, settings, drafts)
        found = [profile.but(place=n, bulk=bulk) for n, profile in enumerate(found)]
        # Notes and stray cells beside the data are for search.
        found = [p for p in found if p.columns[1:] or (p.columns[0].kind != "text" and not _is_stray(p))] or found
        (drafts / "profiles").write_text(_Profiles(tables=tuple(found)).model_dump_json(), encoding="utf-8")
        for part in (*(str(profile.place) for profile in found), "profiles"):
            os.replace(drafts / part, _path(file, settings, part))
    for old in listing.parent.iterdir():
        if old.stem != listing.stem:
            old.unlink(missing_ok=True)
    return tuple(found)


def _is_stray(profile: TableProfile) -> bool:
    return profile.rows == 1 and profile.columns[0].name == "column_1"


def _read_whole(content: bytes, name: str, settings: Settings, folder: Path) -> list[TableProfile]:
    """Write the file's tables to the files 0, 1 and so on in `folder`."""
    found: list[TableProfile] = []
    for sheet in sheets_in(content, name, settings):
        for block in (block for block in blocks(sheet.rows) if block.rows):
            table = typed_table(sheet, block, settings)
            (folder / str(len(found))).write_bytes(to_json([SEPARATOR.join(c.values) for c in table.columns]))
            contents = [(column.extent(), column.values.count("")) for column in table.columns]
            found.append(table_profile(block, table, len(table.columns[0].cells), contents).but(sheet=sheet.name))
    return found
