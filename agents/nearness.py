"""How near two short texts are in meaning, judged by the words that they share."""

from collections.abc import Iterable
from functools import lru_cache

from ..schema.task import Note
from ..sources.documents.terms import stems, stop_stems

RELATED = 0.3
"""The `overlap` from which two texts are about the same thing."""


@lru_cache(maxsize=8192)
def terms(text: str) -> frozenset[str]:
    """The stems of the content words."""
    return frozenset(stems(text)) - stop_stems()


def overlap(wanted: str, text: str) -> float:
    """The share of `wanted`'s content words that `text` has."""
    return len(terms(wanted) & terms(text)) / max(len(terms(wanted)), 1)


def is_among(text: str, others: Iterable[str]) -> bool:
    """Whether one of `others` says the same, if not in the same words."""
    return any(text == other or overlap(text, other) > 0.7 for other in others)


def nearest(text: str, notes: Iterable[Note], count: int) -> list[Note]:
    related = [note for note in notes if overlap(text, note.text)]
    return sorted(related, key=lambda note: -overlap(text, note.text))[:count]
