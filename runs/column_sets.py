"""Saved sets of a grid's columns. Each is a sheet that `vmao grid --columns` reads too."""

import csv
import io
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from ..config.settings import Settings
from ..schema.errors import InputError
from ..schema.grid import Column
from ..schema.record import Record
from ..sources.columns import read_columns
from .uploads import path_inside, save_upload

_SHIPPED = Path(__file__).with_name("columns")


class ColumnSet(Record):
    name: str
    columns: tuple[Column, ...]
    own: bool
    """Whether the user saved it. The others come with vmao."""


def saved(settings: Settings) -> list[ColumnSet]:
    """Return vmao's sets, and then the user's. A sheet that can no longer be read is left out."""
    found: list[ColumnSet] = []
    for path in (*sorted(_SHIPPED.glob("*.csv")), *sorted(_folder(settings).glob("*.csv"))):
        name = path.stem if (own := path.parent != _SHIPPED) else path.stem.replace("_", " ").capitalize()
        with suppress(InputError):
            found.append(ColumnSet(name=name, columns=read_columns(path, settings), own=own))
    return found


def save(name: str, columns: Sequence[Column], settings: Settings) -> None:
    """Keep columns under a new name. Raises `InputError` if the name is taken, or the columns can't be run."""
    if any(each.name.casefold() == name.strip().casefold() for each in saved(settings)):
        raise InputError(f"There is a set of columns called {name.strip()} already: choose another name.")
    writer = csv.DictWriter(sheet := io.StringIO(), [*Column.model_fields], quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(column.model_dump() for column in read_columns(columns, settings))
    save_upload(_folder(settings), _file_name(name), [sheet.getvalue().encode("utf-8-sig")], settings)


def delete(name: str, settings: Settings) -> None:
    path_inside(_folder(settings), _file_name(name)).unlink(missing_ok=True)


def from_upload(name: str, chunks: Iterable[bytes], settings: Settings) -> tuple[Column, ...]:
    """Return the columns of an uploaded sheet, which is not kept. Raises `InputError` if they can't be read."""
    with tempfile.TemporaryDirectory() as folder:
        path = save_upload(Path(folder), Path(name).name, chunks, settings)
        try:
            return read_columns(path, settings)
        except InputError as error:
            raise InputError(str(error).replace(str(path), path.name)) from None


def _folder(settings: Settings) -> Path:
    return settings.home / "columns"


def _file_name(name: str) -> str:
    if not name.strip() or "/" in name or "\\" in name:
        raise InputError("Give the columns a name, with no slash in it.")
    return f"{name.strip()}.csv"
