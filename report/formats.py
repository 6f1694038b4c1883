"""Saving a report in the format that a file's ending names."""

import os
import tempfile
from importlib import import_module
from pathlib import Path

from ..config.extras import require
from ..schema.errors import InputError
from ..schema.text import json_text
from .content import ReportContent
from .outline import Outline
from .redaction import client_json
from .renderers.word_comments import commented_document, is_word_audit

_RENDERERS = {
    ".md": "renderers.markdown",
    ".html": "viewer.viewer",
    ".docx": "renderers.word",
    ".pdf": "renderers.pdf",
    ".xlsx": "renderers.excel.workbook",
    ".csv": "renderers.csv",
}
"""Each module is imported only when it is used, since most need a heavy library."""
_FOR_COLLEAGUES = (".html", ".docx", ".pdf", ".xlsx")


def writable(path: str | Path) -> Path:
    """Return the path that `save` would write. Raises a `VmaoError` if it couldn't, so call this before a run."""
    path = Path(path).expanduser()
    ending = path.suffix.lower()
    if ending not in (*_RENDERERS, ".json"):
        raise InputError(f"Can't tell a format from {path}: end its name in {', '.join(_RENDERERS)} or .json.")
    if ending in (".docx", ".pdf"):
        require("export", f"Writing {ending}")
    try:
        if path.exists():
            os.close(os.open(path, os.O_WRONLY))
        else:
            tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise _unwritable(path, error) from None
    return path


def save(report: ReportContent, path: str | Path, *, client: bool = False) -> Path:
    """Write a report, or with `client` its copy for outsiders, and return the path. Raises as `writable` does."""
    path = writable(path)
    if report.audit and report.audit.path:
        refuse_original(path, Path(report.audit.path))
    # Rendered before the file is opened, so that a failure leaves the last version whole.
    content = _rendered(report, path.suffix.lower(), client)
    try:
        path.write_bytes(content)
    except OSError as error:
        raise _unwritable(path, error) from None
    return path


def _rendered(report: ReportContent, ending: str, client: bool) -> bytes:
    if ending == ".json":
        return f"{json_text(client_json(report) if client else report.model_dump(mode='json'))}\n".encode()
    outline = Outline(report, "client" if client else "colleague" if ending in _FOR_COLLEAGUES else "author")
    if ending == ".docx" and is_word_audit(report):
        return commented_document(outline)
    return import_module(f".{_RENDERERS[ending]}", __package__).render(outline)


def refuse_original(path: Path, audited: Path) -> None:
    """Raise `InputError` if `path` is the audited document, under any name."""
    if path.exists() and audited.exists() and path.samefile(audited):
        raise InputError(f"{path} is the audited document, which is never overwritten: choose another name.")


def _unwritable(path: Path, error: OSError) -> InputError:
    cause = f"there is no folder {path.parent}" if isinstance(error, FileNotFoundError) else error.strerror
    return InputError(f"Can't write {path}: {cause}.")
