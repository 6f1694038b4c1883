"""Makes the rows of a grid, each with the files that it is about."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

from ...grounding.parse.periods import mentions, without_periods
from ...schema.rows import RowFile, RowTask
from ..readers import could_be_document
from .document import Document
from .library import Library

_RECAST_WITHIN = 2
"""Years within which a later filing may recast a figure, since it repeats the two before its own."""


def rows_of(library: Library, names: Sequence[str] | None = None, only: str = "") -> list[RowTask]:
    """Return a row for each name, or else for each file that has the words of `only` in its name.

    A document that can't be read gets a row too, which fails. A recording or a program is only warned of.
    """
    everything = sorted(library.every_file(), key=lambda d: (d.source, d.listed.folder))
    if names:
        by_name = {name: document for document in everything for name in (document.name, document.source)}
        chosen = [(name, [by_name[name]] if name in by_name else _files_named(library, name)) for name in names]
    else:
        found = [d for d in everything if could_be_document(d.source) and d.is_named(only)]
        chosen = [(label, [document]) for label, document in zip(_labels(found), found, strict=True)]
    sizes, filings = library.sizes(), defaultdict[str, list[Document]](list)
    for document in library.documents():
        filings[library.company_called(document.company)].append(document)
    return [
        RowTask(
            label=label,
            files=row_files(documents, sizes),
            later=row_files(_later_filings(documents, filings, library), sizes),
            period=_period(label if names else "", documents),
        )
        for label, documents in chosen
    ]


def row_files(documents: Iterable[Document], sizes: Mapping[int, int]) -> tuple[RowFile, ...]:
    """Return the records by which a row's task names these files. `sizes` are from `Library.sizes`."""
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
    """Return each file's relative path, with as many of the folders above it as tell it from the others."""
    paths = [PurePath(document.listed.folder, document.source).parts for document in documents]
    labels = [document.source for document in documents]
    for _ in range(max(map(len, paths), default=0)):
        counts = Counter(labels)
        labels = [
            "/".join(path[-label.count("/") - 2 :]) if counts[label] > 1 else label
            for label, path in zip(labels, paths, strict=True)
        ]
    return labels


def _files_named(library: Library, name: str) -> list[Document]:
    words = without_periods(name).strip(" ,")
    return library.files_about(name) or (library.documents(words) if words else [])


def _period(label: str, documents: Sequence[Document]) -> str:
    """The period that the row's name gives, or else the one that its only filing reports on."""
    is_file = any(label in (document.source, document.name) for document in documents)
    if not is_file and (named := [label[m.start : m.end] for m in mentions(label) if m.period.any_year]):
        return named[0]
    reported = {document.reported for document in documents}
    return str(period) if len(reported) == 1 and (period := reported.pop()).end else ""


def _later_filings(
    documents: Sequence[Document], filings: dict[str, list[Document]], library: Library
) -> list[Document]:
    last = max(documents, key=lambda document: document.reported.end, default=None)
    if not last or not last.company or not last.reported.end_year:
        return []
    until = f"{last.reported.end_year + _RECAST_WITHIN}-99"
    own = filings[library.company_called(last.company)]
    return [other for other in own if last.reported.end < other.reported.end <= until]
