"""Warnings of the files that can't be read, or only in part, and the choice of those that a report names."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ...schema.warning_forms import WarningForm
from .document import Document

if TYPE_CHECKING:
    from .search.ranking import Ranker

MOST_NAMED = 20
"""Files that fail for one cause get a warning each, up to this many. Past it they share one."""
_LIKELY, _BEST = 0.6, 5
"""A file is relevant to a question if its weight is at least the first, or it has one of so many best passages."""


def unread_warnings(documents: Iterable[Document], *, each: bool = False) -> Iterator[str]:
    """Yield a warning for each of the files that wasn't read in full. Unless `each`, many with one cause share one."""
    sources = defaultdict[tuple[WarningForm, str], list[str]](list)
    for document in (document for document in documents if document.entry.causes):
        form = WarningForm.PARTLY_READ if document.entry.passages else WarningForm.UNREAD
        sources[form, "; ".join(document.entry.causes)].append(document.source)
    for (form, cause), names in sources.items():
        if len(names) > MOST_NAMED and not each:
            first = ", ".join([*names[:MOST_NAMED], "…"])
            names = [WarningForm.MANY_FILES.format(count=f"{len(names):,}", names=first)]
        yield from (form.format(files=name, cause=cause) for name in names)


def relevant_warnings(query: str, cited: Collection[str], files: Sequence[Document], ranker: "Ranker") -> list[str]:
    """Return the `unread_warnings` of the files that are cited or could bear on `query`, and a count of the rest."""
    from .search.terms import STOP_WORDS, stems

    scope = ranker.directory.scope(query)
    about = {key for keys in scope.entities for key in keys}
    best = {key for key, _ in ranker.rank(query, [file.entry.key for file in files], _BEST)[0][:_BEST]}
    asked = {word for word in stems(query) if word.isalpha()} - STOP_WORDS

    def is_relevant(document: Document) -> bool:
        key, name = document.entry.key, document.name.rpartition("/")[2].replace("_", " ")
        if document.source in cited or key in best or (key in about and scope.weights[key] >= _LIKELY):
            return True
        if key in about:  # The right company, and another period.
            return False
        if asked.intersection(stems(name)):
            return True
        if document.entry.passages:
            return False
        # Nothing is known of this file but its name, which rules it out only if it is another company's.
        own = ranker.directory.scope(name)
        return not (scope.names and own.names and all(about.isdisjoint(keys) for keys in own.entities))

    unread = [file for file in files if file.entry.causes]
    named = list(filter(is_relevant, unread))
    rest = len(unread) - len(named)
    count = WarningForm.OTHER_FILES_UNREAD.format(count=f"{rest:,}")
    return [*unread_warnings(named), *([count] if rest else [])]
