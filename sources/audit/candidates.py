"""Which of the sources may state a document's figure, and what is sought in each."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from operator import eq
from statistics import multimode
from typing import NamedTuple

from ...grounding.audit.memo_figure import MemoFigure
from ...grounding.audit.scopes import PART, names_in
from ...grounding.audit.source_places import FigureQuery
from ...grounding.audit.value_match import digits_of
from ...grounding.audit.word_match import SoughtWords, Terms
from ...grounding.parse.periods import mentions
from ...grounding.parse.terms import DATA, Glossary
from ...schema.cells import Period
from ..documents.companies import name_words
from ..documents.document import Document
from ..documents.library import Library
from ..documents.lookup import likeliest_first
from .file_index import FileIndex

MOST_FILES, MOST_FOR_WORKER = 4, 20
"""The files of one company in which code looks for a figure, and in which a worker may."""
_MOST_POLLED = 40
_WHOLE_COMPANY = re.compile(r"(?i)\b(?:group|company|consolidated|overall|companywide)\b")
_HEADED_PART = re.compile(r"(?i)\b(?!(?:every|one|no|per)\b)([a-z-]+) (?:segment|division|unit|arm|region)\b")
_REFERS_BACK = re.compile(
    r"(?i)\A\s*(?:its?|their|there|the (?:segment|division|unit|business))\b|\bthere\b(?! (?:is|are|was|were))"
)
_BASES = "adjusted , pro forma , organic , underlying"
"""Under a heading with one of these, as under a place's, a figure is not the reported one."""
_KINDS_OF_DOCUMENT = frozenset(
    "memo memorandum note notes draft briefing brief deck paper recap takeaways snapshot tearsheet highlights summary "
    "overview review update slide claims claim".split()
)


class Candidate(NamedTuple):
    """A file that may state a figure."""

    file: FileIndex
    is_own: bool
    """Whether it is surely about the figure's company, and so may confirm the figure."""
    may_differ: bool
    """Whether it is likely enough to be, that it may show the figure wrong."""

    @property
    def is_filing(self) -> bool:
        return bool(self.file.document.reported.end)

    def date_figure(self, written: MemoFigure) -> MemoFigure:
        """Return the figure, dated by this filing's own period if the document gives it none."""
        if written.period or written.is_base or not (own := _reported(self.file.document)):
            return written
        return replace(written, said=written.said._replace(periods=(own,), is_implied=True))


class AuditSources:
    """The source files of one audit, by company. Each is read once."""

    def __init__(self, library: Library, terms: Glossary) -> None:
        self.library, self.terms = library, terms
        self._of: dict[str, list[Document]] = {}
        self._called: dict[str, set[str]] = {}
        """These two are by company: its files, and what the document calls it."""
        self._has_many_filers = self._are_of_many(library.documents())
        self._file = cache(partial(FileIndex, library, terms=terms))
        self._parts = cache(self._parts_in)
        self.companies = cache(self._companies)

    def candidates(self, written: MemoFigure) -> list[Candidate]:
        """Return the files of the figure's company, the filing for its period first, and then the best of the rest."""
        scope = written.scope
        own = {
            document: Candidate(self._file(document), scope.is_sure and not n, not n)
            for n, company in enumerate(scope.companies[:3])
            for document in self._filings(company, written)[: 2 if n else MOST_FILES]
        }
        rest = (d for d in self.library.documents() if d not in own and not (scope.companies and d.company))
        if len(others := likeliest_first(rest, written.period)) > MOST_FILES:
            others = self.library.best_matching(f"{written.words} {' '.join(scope.headings[:1])}", others)
        for document in others[:MOST_FILES]:
            is_rival = self._has_many_filers and bool(document.company)
            own[document] = Candidate(self._file(document), not (scope.companies or is_rival), not is_rival)
        found = own.values()
        return [Candidate(c.file, False, False) if self._names_stranger(written, c.file) else c for c in found]

    def about(self, written: MemoFigure) -> list[Document]:
        """Return the files in which a worker may look for a figure."""
        own = (d for company in written.scope.companies[:3] for d in self._of[company][:MOST_FOR_WORKER])
        return [*dict.fromkeys([*(candidate.file.document for candidate in self.candidates(written)), *own])]

    def likeliest_period(self, figures: Sequence[MemoFigure]) -> Period | None:
        """Return the period of the filing that has most of the figures. In a tie, the later only repeats them."""
        long = [written for written in figures if written.company and digits_of(written.figure) > 2]
        company = "".join(multimode(written.company for written in long)[:1])
        own = [written for written in long if written.company == company][:_MOST_POLLED]

        def held(document: Document) -> int:
            file = self._file(document)
            return sum(file.has(w.figure, self.query(w, file).sought, 1) for w in own)

        filings = [d for d in likeliest_first(self._of.get(company, ()), None) if _reported(d)][: 2 * MOST_FILES]
        filings.sort(key=lambda document: document.reported.end)
        return _reported(max(filings, key=held)) if filings else None

    def is_named_in(self, company: str, text: str) -> bool:
        return any(name.lower() in text.lower() for name in self._called[company])

    def query(self, written: MemoFigure, file: FileIndex) -> FigureQuery:
        """Return what to look for in this file: the figure's words without its company, and with any segment."""
        said, read = written.said, self.terms.read
        # In another company's filing, the name of a customer or rival is a word to look for.
        owners = [company for company in written.scope.companies if file.document in self._of[company]]
        called = " , ".join(name for company in owners or written.scope.companies for name in self._called[company])
        company = read(f"{called} , {file.document.company}").terms - self.terms.measures

        def parts_in(text: str) -> Terms:
            return self._parts(text, file) - company

        def in_heading(text: str) -> Terms:
            kinds = read(" , ".join(_HEADED_PART.findall(text))).needed - self.terms.grouping
            return parts_in(text) | (kinds | read(text).needed & read(f"{DATA['places']} , {_BASES}").needed) - company

        kinds = read(" , ".join(PART.findall(written.sentence, 0, written.figure.start))).needed
        own = parts_in(" , ".join(said.names)) | kinds - company - self.terms.grouping
        is_referred = not own and _REFERS_BACK.search(written.sentence, 0, written.figure.start)
        last = written.scope.before.strip().rpartition(". ")[2]
        above = [parts_in(last if is_referred else ""), *map(in_heading, written.scope.headings)]
        inherited = own or next((terms for terms in above if terms), own)
        is_whole = bool(_WHOLE_COMPANY.search(written.words))
        parts = own & said.own.needed or (frozenset[str]() if is_whole else inherited)
        needed = said.own.needed - company
        loose = said._replace(own=said.own._replace(needed=needed), background=said.background - company)
        # Under a segment's heading, "sales" are not the whole company's.
        strict = loose._replace(own=said.own._replace(needed=needed | parts), subject=said.subject * (not called))
        topic = read(f"{written.scope.before} , {''.join(written.scope.headings[:1])}").needed - company
        topic = frozenset(term for term in topic if not term.isdecimal())
        sought = SoughtWords(loose, parts | file.initials_of(parts), topic, self.terms)
        is_whole = not parts and (is_whole or not parts_in(written.scope.before))
        return FigureQuery(strict, sought, parts_in, self.terms, parts, is_whole)

    def _filings(self, company: str, written: MemoFigure) -> list[Document]:
        """The company's files that may state a figure. A prior year's figure is sought first in the reviewed year's."""
        files = likeliest_first(self._of[company], written.period)
        reported = (likeliest_first(files, period)[:1] for period in written.scope.reported)
        gap = sum(period.any_year or 0 for period in written.scope.reported) - written.year
        return [*dict.fromkeys([*chain(*reported), *files])] if gap == 1 else files

    def _companies(self, name: str) -> tuple[str, ...]:
        """The companies among the sources that a run of capitalised words names."""
        found: list[str] = []
        # Search takes a capital at the very start of a query for no name.
        for words, documents in self.library.entities(f"of {name}"):
            if self._are_of_many(documents):  # "General" names neither General Mills nor General Motors.
                continue
            company = next((d.company for d in documents if d.company), "")
            # A file may be named for its topic, as "Service review" is, and a sheet's title is its columns.
            if not company and any(d.is_rows or self._file(d).is_common(words) for d in documents[:MOST_FILES]):
                continue
            known = (name for name in self._of if all(map(eq, name_words(name), name_words(words))))
            found.append(company := company or next(known, words))
            self._of[company] = [*dict.fromkeys([*self._of.get(company, ()), *documents])]
            self._called.setdefault(company, set()).add(words)
        return tuple(found)

    def _are_of_many(self, documents: Sequence[Document]) -> bool:
        return len({self.library.company_called(d.company) for d in documents if d.company}) > 1

    def _parts_in(self, text: str, file: FileIndex) -> Terms:
        """The terms of `text` that the file uses as names, such as a segment's, and that name no company."""
        runs = (name for _, run in names_in(text) for name in ([run] if file.is_name(run) else run.split()))
        found = (name for name in runs if file.is_name(name) and not self.companies(name))
        return self.terms.read(" , ".join(found)).needed - self.terms.measures - self.terms.grouping

    def _names_stranger(self, written: MemoFigure, file: FileIndex) -> bool:
        """Whether a title names someone whom a filing never mentions, and none of the sources' companies."""
        for heading in written.scope.headings if file.document.company else ():
            runs = [run for _, run in names_in(heading)]
            if any(map(self.companies, runs)):
                return False
            words = {word for run in runs for word in re.findall(r"[^\W\d]{3,}", run.lower())} - _KINDS_OF_DOCUMENT
            is_title = mentions(heading) or (heading == written.scope.headings[-1] and not written.scope.companies)
            unknown = {word for word in words if is_title and not file.mentions(word)}
            above = written.scope.headings[written.scope.headings.index(heading) + 1 :]
            # Under a company's own heading, an unknown word is another's name only if that heading has it too.
            owned = [text.lower() for text in above if any(self.companies(run) for _, run in names_in(text))]
            if any(not owned or word in owned[0] for word in unknown):
                return True
        return False


def _reported(document: Document) -> Period | None:
    """The period that a filing reports on, as a writer would name it."""
    own = document.reported
    return own.but(end="", quarter=None if own.quarter == 4 else own.quarter) if own.end else None
