"""Each file's tables, typed once and kept beside the index."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from ...config.settings import Settings
from ...schema.errors import InputError
from ...schema.record import Record, content_id
from ..documents.catalog import index_folder
from ..passage import SourceFile
from .columns import Kind, Typed, typed
from .grids import read_grids
from .layout import Block, blocks
from .sheets import remarks

SEPARATOR = "\x1f"


class ColumnProfile(Record):
    name: str
    kind: Kind
    unit: str
    extent: str
    blanks: int
    doubts: tuple[str, ...]


class Profile(Record):
    sheet: str
    first_row: int
    title: str
    rows: int
    columns: tuple[ColumnProfile, ...]
    doubts: tuple[str, ...]
    totals: tuple[int, ...]


class Values(Record):
    name: str
    kind: Kind
    joined: str
    """The column's values between `SEPARATOR`s, which no cell holds. A null is blank."""


class _Data(Record):
    key: str
    tables: tuple[list[Values], ...]
    places: tuple[tuple[str, int], ...]


class _Profiles(Record):
    key: str
    tables: tuple[Profile, ...]


def profiles(file: SourceFile, settings: Settings) -> tuple[Profile, ...]:
    with suppress(OSError, ValueError):
        kept = _Profiles.model_validate_json(_path(file, settings, "profiles").read_bytes())
        if kept.key == _key(file, settings):
            return kept.tables
    try:
        return _stored(file, _read(file), settings)[0].tables
    except InputError:
        # It changed after the library read it. The library's next refresh takes it in, or says why not.
        return ()


def values(file: SourceFile, profile: Profile, settings: Settings) -> list[Values]:
    """A table's columns, provided that its file is still as it was."""
    content, kept = _read(file), None
    with suppress(OSError, ValueError):
        kept = _Data.model_validate_json(_path(file, settings, "data").read_bytes())
    if kept is None or kept.key != _key(file, settings):
        kept = _stored(file, content, settings)[1]
    return kept.tables[kept.places.index((profile.sheet, profile.first_row))]


def _key(file: SourceFile, settings: Settings) -> str:
    return f"{file.hash} {content_id('', settings.encodings, settings.date_order, settings.decimal_mark)}"


def _path(file: SourceFile, settings: Settings, part: str) -> Path:
    """By the file's path, so that each edit replaces the copy before it."""
    return index_folder(settings) / "tables" / f"{hashlib.sha256(os.fsencode(file.path)).hexdigest()[:24]}.{part}.json"


def _read(file: SourceFile) -> bytes:
    try:
        content = file.path.read_bytes()
    except OSError as error:
        raise InputError(f"{file.source} can't be read: {error.strerror}.") from None
    if hashlib.sha256(content).hexdigest() != file.hash:
        raise InputError(f"{file.source} has changed since it was indexed. Ask again to use it as it is now.")
    return content


def _stored(file: SourceFile, content: bytes, settings: Settings) -> tuple[_Profiles, _Data]:
    found: list[tuple[Profile, list[Values]]] = []
    for grid in read_grids(content, file.source, settings):
        for block in (block for block in blocks(grid.rows) if block.rows):
            table = typed(block, grid.delimiter, settings)
            columns = [Values(name=c.name, kind=c.kind, joined=SEPARATOR.join(c.values)) for c in table.columns]
            found.append((_profile(grid.sheet, block, table), columns))
    # A sheet of notes beside the data is for search.
    found = [(profile, columns) for profile, columns in found if columns[1:] or columns[0].kind != "text"] or found
    key, places = _key(file, settings), tuple((profile.sheet, profile.first_row) for profile, _ in found)
    data = _Data(key=key, tables=tuple(columns for _, columns in found), places=places)
    listed = _Profiles(key=key, tables=tuple(profile for profile, _ in found))
    for part, record in (("data", data), ("profiles", listed)):
        path = _path(file, settings, part)
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(record.model_dump_json().encode())
        os.replace(draft.name, path)
    return listed, data


def _profile(sheet: str, block: Block, table: Typed) -> Profile:
    columns = [
        ColumnProfile(
            name=c.name, kind=c.kind, unit=c.unit, extent=c.extent(), blanks=c.values.count(""), doubts=c.doubts
        )
        for c in table.columns
    ]
    return Profile(
        sheet=sheet,
        first_row=block.first_row,
        title="; ".join(remarks(block.above) + remarks(block.below))[:200],
        rows=len(table.columns[0].cells),
        columns=tuple(columns),
        doubts=tuple(table.doubts),
        totals=tuple(table.totals),
    )
