"""Decodes text files, whose encoding isn't known."""

from pathlib import Path

import chardet

from ..config.documents import DocumentSettings
from ..schema.errors import InputError


def decode(data: bytes, settings: DocumentSettings) -> str:
    """Decode `data` by whichever of the `encodings` it was saved in. Raises `InputError` if none fits."""
    encoding = chardet.detect(data, include_encodings=settings.encodings, max_bytes=max(len(data), 1))["encoding"]
    if encoding is None:
        raise InputError("it holds binary data, not text")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start:,} isn't {encoding}: save it as UTF-8, or set `encodings`") from None


def read_text(path: Path, settings: DocumentSettings) -> str:
    """Return a file's text. Raises `InputError`, naming the file, if it can't be read or decoded."""
    try:
        return decode(path.read_bytes(), settings).removeprefix("\ufeff")
    except (OSError, InputError) as error:
        raise InputError(f"Can't read {path}: {getattr(error, 'strerror', error)}.") from None
