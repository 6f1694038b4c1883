"""Finds the headings and the titles of financial statements in a passage. A PDF marks none, so their shape tells."""

import re
from collections.abc import Iterable

from ...passage import Passage
from .terms import STATEMENT_TITLES

_SHAPE = re.compile(r"(?m)^[ #]*((?:\d{1,2}\.? +|\(\d+\) +)?[A-ZÄÖÜ].{2,88}[^\W\d]\)?):? *$")
_LONG_WORD = re.compile(r"\b[^\W\d]{4,}")
_FIGURE = re.compile(r"\d[,.]\d|\d\d\d")


def _title_key(text: str) -> str:
    # PDFs break titles anywhere ("Balance Shee t"), and filers differ on plurals.
    return re.sub(r"[^a-z]|s", "", text.lower())


_STATEMENTS = {
    name: re.compile(
        rf"(?:.{{0,60}}(?:{'|'.join(map(_title_key, ('consolidated', 'condensed', 'combined', 'group', 'konzern')))}))?"
        rf"(?:{'|'.join(_title_key(title) for title in titles if len(title) > 3)})"
        r"(?:$|and|lo|unaudited|continued|inmillion|inthou|for|year|at|aof|dollar|amount)"
    )
    for name, titles in STATEMENT_TITLES.items()
}


def headings_in(passage: Passage) -> list[str]:
    """Return the name of its section, then its short lines in capitals or title case."""
    section = re.findall("“(.+)”", passage.locator)
    lines = (line for line in _SHAPE.findall(passage.text) if line.lower() != "table of contents")
    titled = (line for line in lines if sum(word.islower() for word in _LONG_WORD.findall(line)) <= ("from " in line))
    return list(dict.fromkeys((*section, *titled)))


def statements_in(passage: Passage) -> list[str]:
    """Return the financial statements whose titles it has on a line of their own, if it also has rows of figures."""
    lines = [*re.findall("“(.+)”", passage.locator), *passage.heading.split(" › "), *passage.text.split("\n")]
    found = statements_titled(lines)
    return found if found and sum(1 for line in lines if _FIGURE.search(line)) >= 8 else []


def statements_titled(lines: Iterable[str]) -> list[str]:
    """Return the financial statements whose titles are among `lines`."""
    short = (line.strip("# ") for line in lines if len(line) < 130)
    titles = [_title_key(line) for line in short if line[:1].isupper() and not re.search(r"\.$|\b\d{1,3}$", line)]
    return [name for name, pattern in _STATEMENTS.items() if any(map(pattern.match, titles))]
