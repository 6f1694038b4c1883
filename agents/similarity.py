"""How similar two short texts are, by the words that they share."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ..schema.task import Note

# Not the index's stems and stop words: those are English alone, and drop "before", "after" and "not".
_FUNCTION_WORDS = frozenset(
    "a about an and any are as at be been between by can compare compared could did do does each for from had has "
    "have how if in into is it its many much of on or our over s than that the their them there these they this "
    "those to us was we were what when where which who why will with would".split()
)
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")


@lru_cache(maxsize=8192)
def terms(text: str) -> frozenset[str]:
    """Return the content words, cut short so that `declined` matches `decline`."""
    words = (word for word in _WORD.findall(text.casefold()) if word not in _FUNCTION_WORDS)
    return frozenset(re.sub(r"(?<=\w{3})(ing|ed|es|e|s)$", "", word)[:7] for word in words)


def overlap(wanted: str, text: str) -> float:
    """Return the share of `wanted`'s content words that `text` has."""
    return len(terms(wanted) & terms(text)) / max(len(terms(wanted)), 1)


def nearest(text: str, notes: Iterable[Note], count: int) -> list[Note]:
    """Return the `count` notes that share most words with `text`."""
    related = [note for note in notes if overlap(text, note.text)]
    return sorted(related, key=lambda note: -overlap(text, note.text))[:count]
