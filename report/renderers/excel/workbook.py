"""A report as a workbook: the sheets of its kind, and then its sign-offs."""

from ...outline import Outline
from .audit import write_audit
from .grid import write_grid
from .question import write_question
from .sheets import Book
from .summary import write_signoffs

_WRITERS = {"question": write_question, "grid": write_grid, "audit": write_audit}


def render(outline: Outline) -> bytes:
    """Return the report as the bytes of an .xlsx file. Raises `InputError` if a sheet has too many rows for Excel."""
    book = Book(outline.title)
    _WRITERS[outline.report.kind](book, outline)
    write_signoffs(book, outline)
    return book.finished()
