"""Estimates of the room that a value takes, in Excel's unit of width: one digit."""

from datetime import date
from functools import lru_cache

PADDING = 3
"""What a column needs beside its widest value."""
_LETTERS_PER_DIGIT = 1.15
"""Small letters and spaces are narrower than digits, and capitals a third wider again."""


def text_room(text: str) -> int:
    """Return the width of a text. A Japanese letter has three bytes, and takes the room of two digits."""
    return len(text) if text.isascii() else (len(text) + len(text.encode())) // 2


def heading_room(name: str) -> int:
    """Return the least room in which a name takes about two lines, and no word of it is broken."""
    return 1 + max([text_room(name) // 2 + 2, *map(text_room, name.split())])


def number_room(value: float | date, number_format: str) -> int:
    """Return at least the length of a number or date in its format."""
    if isinstance(value, date):
        return len("30 Sep 2000")
    form = number_format.partition(";")[0].replace('"', "").replace("#,##", "")
    scaled = value * 100 if "%" in form else value / 1_000_000 if ",," in form else value
    return len(f"{scaled:,.0f}") + len(form.replace(",", "").replace("_)", ""))


@lru_cache(maxsize=1024)
def lines_needed(text: str, width: float) -> int:
    """Return how many lines `text` takes in a column of this width, if it is broken between words."""
    room = max(1, int((width - PADDING) * _LETTERS_PER_DIGIT))
    if text_room(text) <= room and "\n" not in text:
        return 1
    lines = 0
    for paragraph in text.split("\n"):
        lines, used = lines + 1, -1
        for size in (text_room(word) * (4 if word.isupper() else 3) // 3 for word in paragraph.split()):
            if used > 0 and used + 1 + size > room:
                lines, used = lines + 1, -1
            more, rest = divmod(used + size, room)
            lines, used = lines + more, rest + 1
    return lines
