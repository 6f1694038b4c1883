"""Reads text whose cells are separated by commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ....schema.errors import InputError
from ..rows import SourceSheet, rows_of

OPENING_SIZE = 1_000_000
"""How much of a long file is enough for its first rows."""

_END = "\ue000"
"""Added as a last line. A quotation mark that is never closed takes it into its cell."""


def read_delimited(text: str) -> SourceSheet:
    """Return the text as one sheet. Raises `InputError` if a quotation mark is never closed."""
    delimiter, text = delimiter_of(text)
    return SourceSheet("", rows_of(enumerate(whole_records(io.StringIO(text, newline=""), delimiter), 1)), delimiter)


def whole_records(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """Yield each row's cells. Raises `InputError` if a quotation mark is never closed."""
    for number, record in enumerate(_records(chain(lines, [_END]), delimiter), 1):
        if record == [_END]:
            return
        if record and record[-1].endswith(_END):
            raise InputError(f"a quotation mark in row {number} is never closed")
        yield record


def read_opening(text: str, count: int) -> SourceSheet:
    """Return the first `count` rows of a long text, which may be cut off at the end of any line."""
    delimiter, text = delimiter_of(text)
    *records, _ = islice(_records(io.StringIO(f"{text}\n\n", newline=""), delimiter), count + 1)
    return SourceSheet("", rows_of(enumerate(records, 1)), delimiter)


def delimiter_of(text: str) -> tuple[str, str]:
    """Return the text's delimiter, and the text without the `sep=` line or code fence that it may have."""
    if text.startswith("```"):
        text = re.sub(r"\A```\w*(\s.*)```\s*\Z", r"\1", text, flags=re.S)
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        return declared[1], text[declared.end() :]
    delimiter = max("\t;,|", key=lambda mark: _regularity(text[:100_000], mark))
    return delimiter if _regularity(text[:100_000], delimiter) else "\x1f", text


def _records(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    try:
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"a quotation mark is never closed, or a cell is too long ({error})") from None


def _regularity(text: str, delimiter: str) -> int:
    """How many rows `delimiter` splits alike. `csv.Sniffer` is misled by titles and decimal commas."""
    found = [record for record in islice(_records(io.StringIO(text, newline=""), delimiter), 200) if record]
    split = [record for record in found if len(record) > 1]
    # A single column: its few commas are punctuation, or, where they leave no header, decimal marks.
    bare = all(re.fullmatch(r"-?[\d.]+,\d+", delimiter.join(record)) for record in split)
    if not split or (len(found[0]) == 1 and (bare or len(split) < len(found) / 3)):
        return 0
    return max(Counter(map(len, split)).values())
