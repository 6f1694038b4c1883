"""Turns a file's bytes into passages. `read_file` is the entry point, and `FORMATS` names each format's reader.

A reader is imported when a file first needs it. Most yield blocks of text, which `sections` packs into passages.
"""

import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from ...config.settings import Settings
from ...schema.errors import InputError, VmaoError
from ..passage import SUPERSCRIPTS, Contents, Passage, UnreadPart
from .labels import add_labels


class RetryableError(InputError):
    """Reading failed for a reason that may not lie in the file, so it is worth trying again."""


class Format(NamedTuple):
    kind: str
    reader: str
    native: bool = True
    """Whether it may run compiled code, which a bad file can crash."""


_SUFFIXES = {
    "pdf": Format("pdf", ".pdf:read_pdf"),
    "docx docm": Format("word", ".word:read_word"),
    "odt": Format("word", ".open_text:read_odt"),
    "rtf": Format("word", ".open_text:read_rtf"),
    "pptx pptm": Format("slides", ".slides:read_slides"),
    "csv tsv xlsx xlsm xlsb xls ods": Format("sheet", "..tables.sheets:read_sheets"),
    "html htm xhtml": Format("html", ".html:read_html"),
    "eml": Format("email", ".mail:read_eml"),
    "msg": Format("email", ".mail:read_msg"),
    "png jpg jpeg tif tiff bmp webp": Format("image", ".images:read_image"),
    "md markdown": Format("text", ".plain:read_markdown", native=False),
    "txt text rst xml yaml yml": Format("text", ".plain:read_text", native=False),
    "json jsonl ndjson": Format("json", ".plain:read_json", native=False),
    "log": Format("log", ".plain:read_log", native=False),
}
FORMATS = {f".{suffix}": format_ for suffixes, format_ in _SUFFIXES.items() for suffix in suffixes.split()}
ENCRYPTED = "it is encrypted: save a copy without the password"
_PROSE = ("pdf", "word", "html", "text", "image")
_NOT_DOCUMENTS = set(
    "aac aif aiff flac m4a mp3 oga ogg opus wav wma avi flv m4v mkv mov mp4 mpeg mpg webm wmv"
    " dll dmg dylib exe msi so otf ttf woff woff2".split()
)
_SAVE_AS = {".doc": ".docx", ".ppt": ".pptx", ".odp": ".pptx"}
_RAISED = re.compile(rf"[{SUPERSCRIPTS}](?<=[\d%].)[{SUPERSCRIPTS}]*")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufeff\ufffe\uffff]")


def format_of(name: str) -> Format:
    """Return the format that a file's name gives it. Raises `InputError` if there is no reader for it."""
    suffix = PurePath(re.sub(r"(?i)(?<=\.log)\.[\d-]+$", "", name)).suffix.lower()
    if suffix in FORMATS:
        return FORMATS[suffix]
    advice = f": save it as {_SAVE_AS[suffix]}" if suffix in _SAVE_AS else ": unpack it" if suffix == ".zip" else ""
    raise InputError(f"{suffix or 'a name with no extension'} is an unsupported file type{advice}")


def could_be_document(name: str) -> bool:
    """Whether a file could hold text, readable or not. Sound, video, programs and fonts can't."""
    return PurePath(name).suffix.lower()[1:] not in _NOT_DOCUMENTS


def check_size(size: int, settings: Settings) -> None:
    """Raise `InputError` if a file of so many bytes is empty or over `max_file_mb`."""
    if not size:
        raise InputError("it is empty")
    if size > settings.max_file_mb * 1e6:
        raise InputError(
            f"it is too large: {size / 1e6:,.1f} MB, and the limit `max_file_mb` is {settings.max_file_mb:g}"
        )


def check_unpacked_size(size: int, settings: Settings) -> None:
    if size > 2e6 * (most := settings.max_file_mb):
        raise InputError(
            f"it is too large: it unpacks to {size / 1e6:,.0f} MB, over twice the `max_file_mb` of {most:g}"
        )


def read_file(data: bytes, name: str, settings: Settings) -> tuple[list[Passage], list[str]]:
    """Return a file's passages, and why any part was left out. Raises `InputError` if none can be read."""
    module, _, function = format_of(name).reader.partition(":")
    check_size(len(data), settings)
    try:
        _check_container(data, settings)
        reader: Callable[[bytes, str, Settings], Contents] = getattr(import_module(module, __name__), function)
        found = list(reader(data, name, settings))
    except (ImportError, MemoryError) as error:
        raise RetryableError(f"its reader couldn't run ({error!r})") from None
    except VmaoError as error:
        raise InputError(str(error).rstrip(".")) from None
    except Exception as error:  # Parsers raise all sorts on a damaged file.
        raise InputError(f"it is corrupt, or not what its name says ({type(error).__name__}: {error!s:.120})") from None
    passages = list(_tidy([item for item in found if isinstance(item, Passage)]))
    causes = [printable(item.cause) for item in found if isinstance(item, UnreadPart)]
    if not passages:
        raise InputError("; ".join(causes) or "it is empty of text")
    return add_labels(passages) if format_of(name).kind in _PROSE else passages, causes


def read_bytes(data: bytes, name: str, settings: Settings) -> list[Passage]:
    """Return the passages of a download, read without OCR. `name`'s suffix gives the format."""
    return read_file(data, name, settings.model_copy(update={"ocr": False}))[0]


def printable(text: str) -> str:
    """Return `text` without control characters, lone surrogates and byte order marks."""
    return _UNPRINTABLE.sub("", text)


def _separate_marks(text: str) -> str:
    """Write `640²` as `640^2`, so that normalising the text can't turn it into 6402."""
    return text if text.isascii() else _RAISED.sub(lambda mark: "^" + unicodedata.normalize("NFKC", mark[0]), text)


def _check_container(data: bytes, settings: Settings) -> None:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        import olefile

        if olefile.OleFileIO(io.BytesIO(data)).exists("EncryptedPackage"):  # pyright: ignore[reportUnknownMemberType]
            raise InputError(ENCRYPTED)
    elif data.startswith(b"PK\x03\x04"):
        check_unpacked_size(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()), settings)


def _tidy(passages: list[Passage]) -> Iterator[Passage]:
    """Yield the passages that have text, and number those that share a locator."""
    kept = [(p, text) for p in passages if (text := _separate_marks(printable(p.text)).strip("\n")).strip()]
    sharing, seen = Counter(passage.locator for passage, _ in kept), Counter[str]()
    for passage, text in kept:
        seen[passage.locator] += 1
        part = f", part {seen[passage.locator]}" if sharing[passage.locator] > 1 else ""
        yield replace(passage, text=text, locator=printable(passage.locator + part), heading=printable(passage.heading))
