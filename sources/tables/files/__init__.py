"""Reads a spreadsheet or delimited file as rows of text: call `sheets_in`.

There is a module for each type of file, imported when first needed. Those for workbooks fill a `builder.SheetBuilder`.
"""

import io
import warnings
import zipfile
from pathlib import PurePath

from ....config.settings import Settings
from ....schema.errors import InputError
from ...text import decode
from ..rows import SourceSheet, check_cells
from .builder import SheetBuilder
from .delimited import read_delimited

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def sheets_in(data: bytes, name: str, settings: Settings) -> list[SourceSheet]:
    """Return each sheet of a file that isn't blank. Raises `InputError` if the file is empty, corrupt or encrypted."""
    if data.startswith((_ZIP, _OLE)):
        sheets = _workbook_sheets(data)
    elif not data.strip():
        sheets = []
    elif is_delimited(data, name):
        sheets = [read_delimited(decode(data, settings))]
    else:
        raise InputError(f"it is corrupt, or not really {PurePath(name).suffix}: open it and save it again as .xlsx")
    if not (sheets := [sheet for sheet in sheets if sheet.rows]):
        raise InputError("it is empty")
    return sheets


def is_delimited(data: bytes, name: str) -> bool:
    """Whether the file is delimited text. Exports are often misnamed: a workbook as .csv, tabbed text as .xls."""
    suffix = PurePath(name).suffix.lower()
    tabbed = suffix == ".xls" and b"\t" in data[:2000] and b"<" not in data[:20]
    return not data.startswith((_ZIP, _OLE)) and (suffix in (".csv", ".tsv") or tabbed)


def _workbook_sheets(data: bytes) -> list[SourceSheet]:
    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = _read_with_styles(data)
    except (InputError, ImportError, MemoryError):
        raise
    except Exception:  # These libraries raise all sorts, on .xlsb and on styles that Excel itself accepts.
        sheets = []
    return [sheet.build() for sheet in sheets or _read_values_only(data)]


def _read_with_styles(data: bytes) -> list[SheetBuilder]:
    if data.startswith(_OLE):
        from .xls import read_xls

        return read_xls(data)
    if "content.xml" in (package := zipfile.ZipFile(io.BytesIO(data))).namelist():
        from .ods import read_ods

        return read_ods(package)
    from .xlsx import read_xlsx

    return read_xlsx(data)


def _read_values_only(data: bytes) -> list[SheetBuilder]:
    import python_calamine as calamine

    sheets: list[SheetBuilder] = []
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in (s.name for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet):
            source = book.get_sheet_by_name(name)
            check_cells((source.total_height + 1) * (source.total_width + 1))
            sheets.append(sheet := SheetBuilder(name, unstyled=True))
            sheet.merged = [(a + 1, b, c + 1, d) for (a, b), (c, d) in source.merged_cell_ranges or ()]
            for number, values in enumerate(source.to_python(skip_empty_area=False), 1):
                for column, value in enumerate(values):
                    sheet.put(number, column, value)
    except calamine.CalamineError as error:
        if isinstance(error, calamine.PasswordError) or "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError("it is encrypted: save a copy without the password") from None
        raise InputError(f"it is corrupt ({error})") from None
    return sheets
