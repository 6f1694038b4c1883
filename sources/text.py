"""Bytes to text."""

from pathlib import Path

import chardet

from ..config.documents import DocumentSettings
from ..schema.errors import InputError


def decode(data: bytes, settings: DocumentSettings) -> str:
    """`data` as text, in whichever of the `encodings` setting it was saved in."""
    encoding = chardet.detect(data, include_encodings=settings.encodings, max_bytes=max(len(data), 1))["encoding"]
    if encoding is None:
        raise InputError("it holds binary data, not text")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start:,} isn't {encoding}: save it as UTF-8, or set `encodings`") from None


def read_text(path: Path, settings: DocumentSettings) -> str:
    try:
        return decode(path.read_bytes(), settings).removeprefix("\ufeff")
    except (OSError, InputError) as error:
        raise InputError(f"Can't read {path}: {getattr(error, 'strerror', error)}.") from None
