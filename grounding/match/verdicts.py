"""The core of the check: a verdict on every number in a text, given what it cites."""

from collections.abc import Iterable, Sequence

from ...schema.cells import FigureCheck
from ..parse.figures import Figure, numbers
from ..parse.notation import blank_out, plain
from ..parse.periods import Mention, mentions
from ..parse.sentences import Description, describe, descriptions
from ..parse.timing import RELATIVE
from .dates import check_date
from .figures import check_figure
from .short_numbers import ShortNumber
from .support import Support


def check_numbers(text: str, cited: Sequence[Support], *, query: str = "", label: str = "") -> list[FigureCheck]:
    """Return a verdict on each figure, date and name-like number of `text`, in order.

    `label` is the row and column of a table's cell that holds `text`. The `query` may lend a name or a period,
    but never a figure.
    """
    written, text, label = text, plain(text), plain(label)
    context = Support("claim", f"{query}\n{label}")
    found, dated = parts_of(text)
    figures = [number for number in found if number.role == "figure" and not number.is_count]
    said = descriptions(text, figures)
    if label and not dated and not RELATIVE.search(text):
        said = {start: _with_label(description, label) for start, description in said.items()}
    checks = {number.start: check_figure(number, said[number.start], cited, text, label) for number in figures}
    dating = [(said[start], check) for start, check in checks.items()]
    checks |= {mention.start: check_date(mention, text, dated, dating, cited, context) for mention in dated}
    names = (ShortNumber(number, text, cited, context).check() for number in found if number not in figures)
    checks |= {check.start: check for check in names if check}
    return [check.but(text=written[start : start + len(check.text)]) for start, check in sorted(checks.items())]


def parts_of(text: str, marks: str = "") -> tuple[list[Figure], list[Mention]]:
    """Return a plain text's numbers outside periods, and its periods that hold a number."""
    found = numbers(text, marks=marks)
    blank = blank_out(text, ((n.start, n.end) for n in found if n.role == "figure" and not n.is_count))
    dated = [m for m in mentions(blank) if any(m.start <= number.digits[0] < m.end for number in found)]
    return [number for number in found if not any(m.start <= number.digits[0] < m.end for m in dated)], dated


def first_reason(checks: Iterable[FigureCheck]) -> str:
    """Return what to mend first, or "" if no check fails. A wrong figure comes before a wrong date."""
    failed = sorted((check for check in checks if check.fails), key=lambda check: check.is_date)
    return failed[0].reason if failed else ""


def _with_label(said: Description, label: str) -> Description:
    around = describe(label)
    own = said.own._replace(needed=said.own.needed | around.own.needed)
    return said._replace(own=own, periods=around.periods, is_implied=False, names=around.names)
