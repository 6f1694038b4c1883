"""Keeping a document from being its own source, when it or a copy of it lies among the sources."""

import re

from ...schema.audit import Audit
from ..documents.document import Document
from ..documents.library import Library

_SHORTEST = 400
"""Characters. A shorter text may be much like a source and still be no copy of it."""
_ALIKE, _MOST_COMPARED = 85, 20


def copies_of(audit: Audit, library: Library) -> list[Document]:
    """Return the files with the document's bytes, or nearly its words: another format, a draft, a commented copy."""
    from rapidfuzz.fuzz import ratio

    words = _words(" ".join(block.text for block in audit.blocks))
    found = [document for document in library.documents() if document.entry.hash == audit.hash]
    if len(words) < _SHORTEST:
        return found
    sizes = library.sizes()
    # Comments can make a copy several times as long.
    near = [d for d in library.documents() if d not in found and 0.5 < sizes.get(d.entry.key, 0) / len(words) < 20]
    for document in (library.best_matching(words[:2_000], near) if near[_MOST_COMPARED:] else near)[:_MOST_COMPARED]:
        passages = library.read(document.source, folder=document.listed.folder)
        theirs = _words(" ".join(passage.text for passage in passages if not passage.locator.startswith("comments")))
        found += [document] if ratio(words, theirs, score_cutoff=_ALIKE) else []
    return found


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))
