"""Finding a quote in its evidence."""

import html
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

from .figures import numbers
from .notation import FRACTION, plain

Span = tuple[int, int]

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_INSIDE = re.compile(rf"(?<=\d)(?:[.,' \xa0]?\d|[ \xa0]?{FRACTION})|(?:(?<=\d[,' \xa0])|(?<=\.))\d")
_ADDED_HEADER = re.compile(r"(?m)^\[columns] \|.*")
"""A line that a model is shown above a table, and that the source doesn't have."""
_MOST_PLACES = 20


def find_quote(quote: str, text: str) -> str | None:
    """Return the span of `text` that `quote` copies, or None. Spacing, case and punctuation may differ."""
    quote = _ADDED_HEADER.sub("", quote).strip()
    if not _TOKEN.search(quote):
        return None
    if places(quote, text):
        return quote
    for wording in dict.fromkeys((quote, html.unescape(quote))):
        for start, end in islice(_same_letters(wording, text), _MOST_PLACES):
            if _is_whole(text, start, end):
                return text[start:end]
    return None


def places(span: str, text: str) -> list[Span]:
    """Return where `span` stands in `text`, leaving out any place where it would cut a number in two."""
    if span == text:
        return [(0, len(text))]
    edges = (r"(?<!\d)" if span[:1].isdigit() else "", r"(?!\d)" if span[-1:].isdigit() else "")
    if len(span) < 12:  # So short a span may be inside many longer numbers before it stands alone.
        found = (match.span() for match in re.finditer(re.escape(span).join(edges), text))
    else:
        found = _occurrences(span, text)
    return [place for place in islice(found, _MOST_PLACES) if _is_whole(text, *place)]


def _occurrences(part: str, text: str) -> Iterator[Span]:
    start = text.find(part)
    while start >= 0 and part:
        yield start, start + len(part)
        start = text.find(part, start + len(part))


def _is_whole(text: str, start: int, end: int) -> bool:
    return not (_cuts_a_number(text, start) or _cuts_a_number(text, end))


def _cuts_a_number(text: str, edge: int) -> bool:
    low = max(0, edge - 40)
    near, edge = plain(text[low : edge + 40]), edge - low
    if not 0 < edge < len(near) or not _INSIDE.match(near, edge):
        return False
    if near[edge - 1 : edge + 1].isdigit():
        return True
    return any(n.digits[0] < edge < n.digits[1] and n.role == "figure" and not n.others for n in numbers(near))


def _same_letters(quote: str, text: str) -> Iterator[Span]:
    """The spans of `text` that have the same letters and numbers as `quote`."""
    wanted = "".join(_fold(token) for token in _TOKEN.findall(plain(quote)))
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    folded: list[str] = []
    length = 0
    for token in _TOKEN.finditer(plain(text)):
        folded.append(_fold(token[0]))
        starts[length] = token.start()
        length += len(folded[-1])
        ends[length] = token.end()
        if token[0][0] >= "\u3040" and len(folded[-1]) == len(token[0]):  # No spaces mark these words.
            inside = {length - n: token.end() - n for n in range(1, len(token[0]))}
            starts |= inside
            ends |= inside
    opening, closing = (len(re.split(r"[\w\s]", side, maxsplit=1)[0]) for side in (quote, quote[::-1]))
    for low, high in _occurrences(wanted, "".join(folded)):
        if low in starts and high in ends:
            yield _with_edge_signs(text, starts[low], ends[high], opening, closing)


def _fold(token: str) -> str:
    # Fenced, so that `1 5` is never `15`, nor `15` a part of `150`.
    return f"<{token}>" if token[0].isdecimal() else unicodedata.normalize("NFKC", token).casefold()


def _with_edge_signs(text: str, start: int, end: int, opening: int, closing: int) -> Span:
    """The span with the signs at its edges, such as `($` and `)%`, where the quote has any."""
    if opening and (signs := re.search(rf"[^\w\s|]{{1,{opening}}} ?\Z", text[max(0, start - 8) : start])):
        start -= len(signs[0])
    if closing and (signs := re.match(rf"(?: ?[^\w\s|]){{1,{closing}}}", text[end : end + 8])):
        end += len(signs[0])
    return start, end
