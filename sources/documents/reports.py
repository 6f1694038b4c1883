"""The marks by which vmao knows its own reports, which would otherwise pass for sources."""

import re
from io import BytesIO
from zipfile import ZipFile

KEYWORD = "vmao-generated-report"
"""In the properties of a PDF, a Word file or a workbook."""
MARKDOWN_MARK = f"[//]: # ({KEYWORD})"
HTML_MARK = '<meta name="generator" content="vmao">'
GRID_MARK = "row (vmao grid)"
"""The first header of a grid's CSV."""
AUDIT_COLUMNS = (
    *("figure", "status", "expected", "reason", "context", "locator"),
    *("source", "page", "quote", "row", "column", "formula", "contradicts", "signoff"),
)
"""The headers of an audit's CSV."""

_OPENING = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:"
    rb'\{\s*"format":\s*\d+,(?:\s*"\w+":\s*[\w"]+,){0,5}\s*"run_id":'
    rb"|figure.statement.section.note.kind.figures_match"
    rb'|%b|"?%b|(?is:<!doctype html>.{0,500}%b))'
    % (".".join(AUDIT_COLUMNS[:6]).encode(), re.escape(GRID_MARK).encode(), HTML_MARK.encode())
)


def is_report(data: bytes) -> bool:
    """Whether a file's bytes are a report, in any format and under any name."""
    if data.startswith(b"%PDF"):
        return f"<pdf:Keywords>{KEYWORD}<".encode() in data
    if data.startswith(b"PK"):
        try:
            with ZipFile(BytesIO(data)) as archive, archive.open("docProps/core.xml") as properties:
                return KEYWORD.encode() in properties.read(10_000)
        except Exception:  # A damaged archive raises all sorts, and its reader will say so.
            return False
    return bool(_OPENING.match(data)) or MARKDOWN_MARK.encode() in data[-2_000:].splitlines()
