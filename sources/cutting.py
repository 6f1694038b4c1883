"""Shortens text, and cuts it into pieces of a given size."""

from collections.abc import Iterable, Iterator


def brief(text: str, most: int = 80) -> str:
    """Return `text` on one line, cut at a word with … if it is over `most` characters."""
    text = " ".join(text[: most * 10].split())
    return text if len(text) <= most else text[: most - 1].rsplit(" ", 1)[0] + "…"


def cut(text: str, size: int) -> Iterator[str]:
    """Yield `text` in pieces of at most `size`, cut at a line's end if possible, or else a sentence's or word's."""
    start = 0
    while (end := start + size) < len(text):
        breaks = (
            found + len(mark)
            for mark in ("\n", ". ", "。", " ")
            if (found := text.rfind(mark, start + size // 3, end)) > 0
        )
        end = next(breaks, end)
        yield text[start:end]
        start = end
    yield text[start:]


def batches(sizes: Iterable[int], room: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end of runs of items that fit in `room`, with a line break between. Each has one or more."""
    start = end = used = 0
    for size in sizes:
        if used and used + size > room:
            yield start, end
            start, used = end, 0
        end, used = end + 1, used + size + 1
    yield start, end
