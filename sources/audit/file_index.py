"""One source file, searched by its numbers: which pages hold a figure's digits among words like its own."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from heapq import nlargest
from typing import NamedTuple

from ...grounding.audit.source_page import SourcePage
from ...grounding.audit.source_places import STATEMENT
from ...grounding.audit.value_match import digits_of
from ...grounding.audit.word_match import SoughtWords, Terms
from ...grounding.parse.figures import Figure
from ...grounding.parse.notation import MIXED, mixed_number, plain
from ...grounding.parse.terms import Glossary, stem
from ...grounding.parse.units import unit_lines
from ...schema.evidence import Evidence
from ..documents.document import Document
from ..documents.library import Library

_NUMBER = re.compile(rf"(?P<mixed>{MIXED})|\d+(?:[.,'\xa0]\d+)*")
_DEFINED = re.compile(r" \([“\"]?((?:[A-Z][a-z]{0,3}){2,5})[”\"]?\)")
_NAME_BEFORE = re.compile(r"(?:[A-Z][\w-]*,? (?:& |and )?){1,6}[A-Z][\w-]*\Z")
_MARKS = str.maketrans("", "", ".,'\xa0")
_AROUND = 12
"""The lines above and below a number in which its row's neighbours and its sub-headings may stand."""
_MOST_HITS = 600


class _Number(NamedTuple):
    lead: float
    """Its digits as a number from 1 to 10, which no scale changes."""
    passage: int
    line: int
    start: int
    end: int


class Hits(NamedTuple):
    """The numbers of one page that are like a figure."""

    score: float
    """How much the words around the best of them have in common with the figure's."""
    passage: Evidence
    spans: list[tuple[int, int]]


class FileIndex:
    """A file's numbers, sorted by their digits. It keeps the pages that it lays out and the lines that it reads."""

    def __init__(self, library: Library, document: Document, terms: Glossary) -> None:
        self.document, self._library = document, library
        self._passages = library.read(document.source, folder=document.listed.folder)
        self._lines = [plain(passage.text).split("\n") for passage in self._passages]
        self._text = " ".join(line for lines in self._lines for line in lines)
        self._lower = self._text.lower()
        self._pages: dict[str, SourcePage] = {}
        self._terms = cache(terms.quickly)
        self.is_name = cache(self._is_name)

    def page(self, evidence: Evidence) -> SourcePage:
        """Return one of the file's passages with its cells, laying it out on first use."""
        if evidence.id not in self._pages:
            self._pages[evidence.id] = SourcePage(self._library.with_cells(evidence), self._has_units)
        return self._pages[evidence.id]

    def hits(self, figures: Iterable[Figure], sought: SoughtWords, reach: int = _AROUND) -> list[Hits]:
        """Return the pages with a number that one of `figures` may be a rounding of, at any scale, best first."""
        found: defaultdict[int, list[tuple[float, _Number]]] = defaultdict(list)
        alike = {number: figure for figure in figures for number in self._like(figure)}
        for number, figure in [*alike.items()][:_MOST_HITS]:
            own, near, around = (sought.quick_score(self._terms_near(number, lines)) for lines in (0, 1, reach))
            is_exact = digits_of(figure) > 2 and self._printed(number) in figure.text
            if score := own + 0.5 * near + 0.5 * around:
                is_statement = own and STATEMENT.search(self._passages[number.passage].text, 0, 250)
                found[number.passage].append((score + 0.7 * is_exact + 0.5 * bool(is_statement), number))
        best = {passage: nlargest(6, numbers) for passage, numbers in found.items()}
        pages = (Hits(top[0][0], self._passages[at], [(n.start, n.end) for _, n in top]) for at, top in best.items())
        return sorted(pages, key=lambda hits: -hits.score)

    def has(self, figure: Figure, sought: SoughtWords, reach: int) -> bool:
        """Return whether the file has the figure's digits within `reach` lines of its words."""
        return any(hits.score > 1 for hits in self.hits([figure], sought, reach))

    def lines_like(self, passage: Evidence, sought: SoughtWords) -> list[tuple[int, int]]:
        """Return the spans of the lines that have a number, and a word that is sought in or just above them."""
        lines = list(re.finditer(r".+", passage.text))
        worths = [sought.quick_score(self._terms(line[0])) for line in lines]
        near = (max(worth, 0.8 * above) for worth, above in zip(worths, [0, *worths], strict=False))
        numeric = ((worth, line.span()) for worth, line in zip(near, lines, strict=True) if _NUMBER.search(line[0]))
        return [span for worth, span in nlargest(6, numeric) if worth >= 0.9]

    def terms_of(self, lines: Iterable[str]) -> Terms:
        return frozenset[str]().union(*map(self._terms, lines))

    def mentions(self, word: str) -> bool:
        return word.lower() in self._lower

    def initials_of(self, names: Terms) -> Terms:
        """Return the abbreviations that the file defines for these names, as "Acme Home Tools (AHT)" does."""
        return frozenset(short for short, terms in self._abbreviations if names <= terms) if names else names

    def is_common(self, words: str) -> bool:
        """Return whether the file also has these words in lower case, which shows that they are no name."""
        return bool(re.search(rf"(?<![\w./@]){re.escape(words.lower())}\b(?![./@_]\w)", self._text))

    def _is_name(self, words: str) -> bool:
        """Whether the file uses these capitalised words as a name, such as a segment's or a product's."""
        as_written = self._text.count(f" {words}")
        is_part = any(f"{words.lower()} {noun}" in self._lower for noun in ("segment", "division"))
        return as_written > (not is_part) and (is_part or as_written > 4 * self._text.count(f" {words.lower()}"))

    def _terms_near(self, number: _Number, reach: int) -> Terms:
        first, last = max(0, number.line - reach), number.line + (reach + 1) // 2
        return self.terms_of(self._lines[number.passage][first : last + 1])

    def _printed(self, number: _Number) -> str:
        return self._passages[number.passage].text[number.start : number.end]

    def _like(self, figure: Figure) -> Iterator[_Number]:
        for value in filter(None, figure.values):
            last = (value.normalize() if figure.hedge or value % 100 == 0 else value).as_tuple().exponent
            lead, slack = float(value.scaleb(-value.adjusted())), 10 ** (int(last) - value.adjusted())
            slack *= 1.001 if figure.is_bound else 0.501
            for shift in (1, 10) if lead - slack < 1 else (1,):
                low = bisect_left(self._numbers, (lead - slack) * shift, key=lambda number: number.lead)
                high = bisect_right(self._numbers, (lead + slack) * shift, key=lambda number: number.lead)
                yield from (number for number in self._numbers[low:high] if self._may_be(figure, number))

    def _may_be(self, figure: Figure, number: _Number) -> bool:
        """A rate has the same decimal point as its source's, and a header's year is no amount."""
        printed = self._printed(number)
        if figure.rate == "percent" and re.fullmatch(r"[\d.]+", printed) and printed.count(".") < 2:
            return any(abs(float(printed) * shift - float(figure.values[0])) <= 1 for shift in (1, 100))
        return not re.fullmatch(r"20[0-3]\d", printed) or printed in figure.text

    @cached_property
    def _numbers(self) -> list[_Number]:
        found: list[_Number] = []
        for passage, lines in enumerate(self._lines):
            offset = 0
            for n, line in enumerate(lines):
                for match in _NUMBER.finditer(line):
                    printed = str(mixed_number(match[0])) if match["mixed"] else match[0]
                    if digits := printed.translate(_MARKS).lstrip("0")[:15]:
                        lead = float(f"{digits[0]}.{digits[1:]}")
                        found.append(_Number(lead, passage, n, offset + match.start(), offset + match.end()))
                offset += len(line) + 1
        return sorted(found)

    @cached_property
    def _abbreviations(self) -> set[tuple[str, Terms]]:
        text = self._text
        named = ((m[1], _NAME_BEFORE.search(text, max(0, m.start() - 80), m.start())) for m in _DEFINED.finditer(text))
        # A name that ends a list has no more words than its abbreviation has letters.
        words = ((short, re.findall(r"[A-Z][\w-]*", name[0])[-len(short) :]) for short, name in named if name)
        return {(stem(short.lower()), self._terms(" ".join(name))) for short, name in words}

    @cached_property
    def _has_units(self) -> bool:
        return any(unit_lines(plain(f"{passage.heading}\n{passage.text}")) for passage in self._passages)
