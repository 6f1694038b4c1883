"""Short descriptions of the files, and of one file's contents, by which a model finds its way."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

from ...schema.text import counted
from ..cutting import brief
from ..passage import Passage
from .document import Document


def overview(documents: Sequence[Document], size: int) -> str:
    """List the files, in as much detail as fits in `size` characters."""
    kinds = _tally(document.kind for document in documents)
    top = f"{counted(len(documents), 'file')} ({kinds})"
    for detail in (160, 70, 40, 0):
        if len(text := "\n".join([f"{top}:", *(_line(d, detail) for d in documents[: size // 2])])) <= size:
            return text
    years = [period.any_year for document in documents for period in document.periods if period.any_year]
    folders = _tally(brief(d.source.rpartition("/")[0], 40) + "/" for d in documents if "/" in d.source)
    lines = [
        top + (f", dated {min(years)} to {max(years)}." if years else "."),
        *([f"Folders: {folders}."] if folders else []),
        "A sample; list_documents finds the rest by name:",
    ]
    room = size - sum(len(line) + 1 for line in lines)
    step = sum(len(document.source) + 1 for document in documents) // max(room, 1) + 1
    return "\n".join([*lines, *_first_lines([document.source for document in documents[::step]], room)])


def outline(passages: Sequence[Passage], size: int) -> str:
    """List each place in a document with its headings, in as much detail as fits in `size` characters."""
    from .search.headings import headings_in

    places: dict[str, list[str]] = {}
    for passage in passages:
        place = f"p{passage.page}" if passage.page else passage.locator
        places.setdefault(place, []).extend(h for h in headings_in(passage) if h not in place)
    # What heads many pages is a running title or a column's name.
    uses = Counter(heading for headings in places.values() for heading in headings)
    own = {place: "; ".join(h for h in headings if uses[h] <= 3) for place, headings in places.items()}
    lines: list[str] = []
    for width in (160, 90, 60, 45, 30):
        lines = [
            f"{place} {brief(headings, width)}".strip()
            for place, headings in own.items()
            if headings or not place[1:].isdecimal()
        ]
        if sum(len(line) + 1 for line in lines) <= size:
            return "\n".join(lines)
    step = sum(len(line) + 1 for line in lines) // size + 1
    return "\n".join([f"One place in {step}:", *_first_lines(lines[::step], size - 30)])


def _line(document: Document, detail: int) -> str:
    if not detail:
        return document.source
    entry = document.entry
    facts = ", ".join(filter(None, (f"{entry.pages} pp" if entry.pages else "", entry.date)))
    about = entry.opening if document.kind in ("text", "word", "log") and detail > 100 else entry.title
    name = f"{document.source} ({facts})" if facts else document.source
    return name if document.kind == "sheet" else f"{name}: {brief(about, detail)}"


def _tally(names: Iterable[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in Counter(names).most_common(12))


def _first_lines(lines: Sequence[str], size: int) -> list[str]:
    return [line for line, used in zip(lines, accumulate(len(line) + 1 for line in lines), strict=True) if used <= size]
