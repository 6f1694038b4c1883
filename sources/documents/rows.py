"""Which files each row of a grid is about."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

from ...grounding.parse.filings import calendar_in, company_in
from ...grounding.parse.periods import mentions, without_periods
from ...schema.rows import RowFile, RowTask
from .document import Document
from .library import Library

_RECAST_WITHIN = 2
"""Years. A filing repeats the two before its own."""


def rows_of(library: Library, names: Sequence[str] | None = None, only: str = "") -> list[RowTask]:
    """A row for each name, or else for each file, readable or not, that has the words of `only` in its name."""
    everything = sorted([*library.documents(), *library.unreadable()], key=lambda d: (d.source, d.listed.folder))
    if names:
        by_name = {name: document for document in everything for name in (document.name, document.source)}
        chosen = [(name, [by_name[name]] if name in by_name else _named(library, name)) for name in names]
    else:
        words = only.casefold().split()
        found = [d for d in everything if all(word in f"{d.source} {d.entry.title}".casefold() for word in words)]
        chosen = [(label, [document]) for label, document in zip(_labels(found), found, strict=True)]
    sizes, filings = library.sizes(), defaultdict[str, list[Document]](list)
    for document in library.documents():
        filings[company_in(document.entry.title).casefold()].append(document)

    return [
        RowTask(
            label=label,
            files=row_files(documents, sizes),
            later=row_files(_later(documents, filings), sizes),
            period=_period(label if names else "", documents),
        )
        for label, documents in chosen
    ]


def row_files(documents: Iterable[Document], sizes: Mapping[int, int]) -> tuple[RowFile, ...]:
    """The files as a row's task names them. `sizes` are the library's."""
    return tuple(
        RowFile(
            source=d.source,
            folder=d.listed.folder,
            hash=d.entry.hash,
            size=sizes.get(d.entry.key, 0),
            problem="; ".join(d.entry.causes),
        )
        for d in documents
    )


def _labels(documents: Sequence[Document]) -> list[str]:
    """Each file's relative path, after as much of its folder's as tells it from others."""
    paths = [PurePath(document.listed.folder, document.source).parts for document in documents]
    labels = [document.source for document in documents]
    for _ in range(max(map(len, paths), default=0)):
        counts = Counter(labels)
        labels = [
            "/".join(path[-label.count("/") - 2 :]) if counts[label] > 1 else label
            for label, path in zip(labels, paths, strict=True)
        ]
    return labels


def _named(library: Library, name: str) -> list[Document]:
    words = without_periods(name).strip(" ,")
    return library.about(name) or (library.documents(words) if words else [])


def _period(label: str, documents: Sequence[Document]) -> str:
    """The period that the row's name gives, or else the one that its only filing reports on."""
    is_file = any(label in (document.source, document.name) for document in documents)
    if not is_file and (named := [label[m.start : m.end] for m in mentions(label) if m.period.any_year]):
        return named[0]
    reported = {calendar_in(document.entry.title) for document in documents}
    return str(period) if len(reported) == 1 and (period := reported.pop()).end else ""


def _later(documents: Sequence[Document], filings: dict[str, list[Document]]) -> list[Document]:
    """The same company's next filings, which may give the row's figures anew."""
    last = max(documents, key=lambda document: calendar_in(document.entry.title).end, default=None)
    if not last or not (company := company_in(last.entry.title)) or not (own := calendar_in(last.entry.title)).end_year:
        return []
    until = f"{own.end_year + _RECAST_WITHIN}-99"
    return [other for other in filings[company.casefold()] if own.end < calendar_in(other.entry.title).end <= until]
