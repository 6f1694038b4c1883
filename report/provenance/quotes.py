"""The quotes behind a figure, and how their sources are named, for formats that list figures in rows."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple
from urllib.parse import quote

from ...schema.audit import AuditedFigure
from ...schema.cells import FigureCheck
from ...schema.evidence import Citable, Claim, Evidence, cited_by, cited_records
from ..phrases import Words
from .locations import Location, locate_figure, quotes_by_id


class SourceQuote(NamedTuple):
    evidence: Evidence
    quote: str


class Provenance(NamedTuple):
    sources: list[SourceQuote]
    """The source that gives the figure, or each that its calculation rests on."""
    formula: str
    """The calculations, SQL or Python in between."""

    def caution(self, words: Words) -> str:
        """Return the phrases for OCR and for model-written code, if any of the sources needs one."""
        evidence = [source.evidence for source in self.sources]
        cautions = {"ocr": any(e.ocr for e in evidence), "evidence_python": any(e.kind == "python" for e in evidence)}
        return "; ".join(words[key] for key, holds in cautions.items() if holds)


def provenance_of(item: Evidence | Claim, known: Citable, check: FigureCheck | None = None) -> Provenance:
    """Return all that `item` rests on or, with `check`, only what gives that one of its figures."""
    location = check and locate_figure(check.model_copy(update={"cites": item.id}), (), known)
    return _provenance([item.id], known, location)


def audited_provenance(figure: AuditedFigure, known: Citable) -> Provenance:
    """Return what an audited figure was checked against."""
    return _provenance(figure.claims, known, figure.check and locate_figure(figure.check, figure.claims, known))


def with_page(name: str, evidence: Evidence, words: Words) -> str:
    """Return a source's `name`, followed by the page or part of it that the evidence comes from."""
    at = evidence.locator or (words["page"].format(page=evidence.page) if evidence.page else "")
    return ", ".join(filter(None, (name, at)))


def link_to(evidence: Evidence) -> str | None:
    """Return the address of a web page or of a file in the source folder. Any other, such as a script, gives None."""
    if evidence.url:
        return evidence.url if re.fullmatch(r"(?i)https?://\S+", evidence.url) else None
    if not evidence.folder:
        return None
    path = (PurePosixPath if evidence.folder.startswith("/") else PureWindowsPath)(evidence.folder, evidence.source)
    if not path.is_absolute() or not path.is_relative_to(evidence.folder):
        return None
    address = quote(path.as_posix(), safe="/:")
    address = address if address.startswith("//") else f"///{address.lstrip('/')}"
    return f"file:{address}" + (f"#page={evidence.page}" if evidence.page else "")


def _provenance(ids: Iterable[str], known: Citable, location: Location | None) -> Provenance:
    """What stands behind the figure's own `location` if that is known, and otherwise behind all of `ids`."""
    chain = cited_records([location.evidence.id] if location else ids, known)
    quotes = quotes_by_id(citation for link in chain for citation in cited_by(link))
    if location:
        # Where no claim quotes the source, the quote is the line that holds the value.
        lines = tuple(_line_at(location.evidence.text, at) for at, _ in location.values)
        quotes[location.evidence.id] = location.quotes or lines
    evidence = [link for link in chain if isinstance(link, Evidence)]
    read = (item for item in evidence if item.kind != "calculation")
    sources = [SourceQuote(item, " … ".join(dict.fromkeys(quotes.get(item.id, ())))) for item in read]
    return Provenance(sources, "\n".join(item.expression for item in evidence if item.expression))


def _line_at(text: str, offset: int) -> str:
    return text[text.rfind("\n", 0, max(offset, 0)) + 1 :].partition("\n")[0]
