"""Looking for one figure in the sources: first by its digits, and then by its words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain

from ...grounding.audit.judging import Tie, best_fitting, judge, weigh_against
from ...grounding.audit.loose_judging import judge_loosely, with_whole_sentence
from ...grounding.audit.memo_figure import MemoFigure
from ...grounding.audit.source_places import FigureQuery, PageReader, Place
from ...grounding.audit.value_match import digit_swaps, digits_of, holds, is_kind, readings
from ...grounding.match.cell_choice import CellChooser
from ...grounding.match.figures import may_hold
from ...grounding.parse.terms import CHANGE
from ...schema.evidence import Evidence
from .candidates import AuditSources, Candidate
from .file_index import Hits

MOST_PAGES = 5
"""The pages of one file that are laid out for one figure's digits."""
_UNPRINTED = {"per_share", "net_income", "united_states", CHANGE}
"""Terms that only a careful reading of a label gives."""


def tie(written: MemoFigure, files: AuditSources) -> Tie:
    """Return what the sources show of a figure. A file that confirms it decides, and so does its own filing."""
    candidates = files.candidates(written) if written.figure.role != "name" else ()
    searches = [_Search(written, c, files, bool(n and c.is_filing)) for n, c in enumerate(candidates)]
    earlier: list[Tie] = []
    for search in searches:
        is_other_company = written.scope.is_sure and written.scope.companies[1:] and not search.candidate.may_differ
        if is_other_company and any(other.status == "found" for other in earlier):
            break
        found = search.tie()
        if is_other_company and not (found.place and files.is_named_in(written.company, found.place.quote)):
            continue  # Another company's filing states its figure only where it names it.
        if is_other_company and found.status == "found":
            return found
        is_its_filing = found.place and found.place.page.calendar.end and not earlier
        if found.status == "confirmed" or (found.status == "found" and is_its_filing):
            return _with_recast(written, found, earlier, searches)
        is_other_filing = found.place and found.place.page.calendar.end and search is not searches[0]
        if found.place and not (is_other_filing and found.status == "differs" and found.score < 1):
            earlier.append(found)
    if earlier and earlier[0].place and earlier[0].place.page.calendar.end:
        # Another file may give, for this very period, what its filing seems to deny.
        dated = (other for other in earlier if other.place and other.place.agrees(written.period) == "same")
        earlier[1:] = [other for other in dated if other.status == "found"]
    return max(earlier, key=lambda t: t.score + 0.2 * (t.status == "found"), default=Tie())


def search_loosely(written: MemoFigure, verdict: Tie, files: AuditSources) -> Tie:
    """Return the verdict after a looser search, if the figure is absent or differs for no known cause."""
    is_doubtful = verdict.status == "absent" or (verdict.status == "differs" and not verdict.reason)
    is_own_estimate = written.scope.is_forecast and written.scope.is_own_view
    if not is_doubtful or is_own_estimate or not written.is_measure:
        return verdict
    wide, companies = with_whole_sentence(written, files.terms), written.scope.companies
    candidates = files.candidates(written)
    ties = [_Search(wide, candidate, files).loosely() for candidate in candidates[:2] if candidate.may_differ]
    for candidate in [c for c in candidates if not c.may_differ and companies[1:]][:2]:
        found = _Search(wide, candidate, files).loosely()
        ties += [found] if found.place and files.is_named_in(companies[0], found.place.quote) else []
    if verdict.place:  # The value's own place must have about as many of the words.
        least = verdict.place.match.shared - 0.3
        return next((t for t in ties if t.status == "found" and t.place and t.place.match.shared > least), verdict)
    return next((t for status in ("found", "differs") for t in ties if t.status == status), verdict)


def look_up_cell(written: MemoFigure, files: AuditSources) -> Tie:
    """Return the cell that a figure's words name, whatever its value. It is `confirmed` if they name it in full."""
    searches = [_Search(written, candidate, files) for candidate in files.candidates(written)[:2] if candidate.is_own]
    if place := next(filter(None, (search.named() for search in searches)), None):
        return Tie("confirmed", place)
    place = next(filter(None, (search.fitting() for search in searches[:1])), None)
    return Tie("found", place) if place else Tie()


class _Search:
    """The search for one figure in one file. It `is_brief` in a company's filings other than the likeliest."""

    def __init__(self, written: MemoFigure, candidate: Candidate, files: AuditSources, is_brief: bool = False) -> None:
        self._is_brief = is_brief
        self.written, self.candidate, self._files = candidate.date_figure(written), candidate, files
        self.file = candidate.file
        self._is_reported_here = candidate.is_own and not (written.scope.is_forecast or written.is_derived)

    def tie(self) -> Tie:
        written, candidate = self.written, self.candidate
        may_differ = candidate.may_differ and written.is_measure
        found, places = self._by_digits(may_differ=may_differ)
        if not candidate.may_differ and not written.scope.companies and digits_of(written.figure) < 3:
            return Tie()  # Among many companies' filings, so short a number is somewhere by chance.
        is_dated = not written.said.is_implied or len(self._files.library.documents()) == 1
        if not (may_differ and is_dated and self._is_reported_here) or (self._is_brief and not found.place):
            return found
        if found.place and found.status == "found" and found.place.is_copied_by(written):
            return found
        if found.place and found.place.is_in_statement and found.status == "confirmed":
            return found
        is_doubtful = found.status in ("absent", "differs") or found.score < 0.9
        fitting = self.named(anywhere=is_doubtful)
        is_weak = found.place and (found.place.match.lacking >= 0.4 or digits_of(written.figure) < 3)
        if not fitting and (found.status == "absent" or (found.status == "found" and is_doubtful and is_weak)):
            fitting = self.fitting()
        return weigh_against(written, fitting, found, places) if fitting else found

    def loosely(self) -> Tie:
        """The verdict from the pages that have the figure's digits, whatever else their words say."""
        written, hits, sought = self.written, self.file.hits, self.query.sought
        may_differ = self._is_reported_here
        pages = hits(readings(written.figure), sought)[:MOST_PAGES]
        if may_differ and digits_of(written.figure) > 2:
            pages += hits(digit_swaps(written.figure), sought, 2)[:2]
        places = [place for page in pages for place in self._places(page.passage, page.spans)]
        return judge_loosely(written, places, may_differ=may_differ)

    def named(self, *, anywhere: bool = True) -> Place | None:
        """Of the cells that the words name in full, the best: in a statement, or else on a page that matches them."""
        needed, figure = self.query.said.own.needed - _UNPRINTED, self.written.figure
        for passages in self._likeliest[: 1 + anywhere]:
            # To tell whether a page has every word is quicker than to lay it out.
            pages = (passage for passage in passages if needed <= self.file.terms_of(passage.text.split("\n")))
            if places := [place for page in pages for place in self._named_on(page)]:
                return max(places, key=lambda place: (holds(figure, place), place.scale is not None, place.score))
        return None

    def fitting(self) -> Place | None:
        """The place that fits the words best, though they don't name it in full."""
        pages = ((page, self.file.lines_like(page, self.query.sought)) for page in chain(*self._likeliest))
        return best_fitting(self.written, (place for page, lines in pages for place in self._places(page, lines)))

    def _by_digits(self, *, may_differ: bool) -> tuple[Tie, list[Place]]:
        """The verdict from the most promising pages with the figure's digits, or with two of them swapped."""
        written, sought = self.written, self.query.sought
        may_confirm = self.candidate.is_own and not written.said.is_implied
        found, places = Tie(), list[Place]()

        def with_page(hits: Hits) -> Tie:
            places.extend(self._places(hits.passage, hits.spans))
            return judge(written, places, may_confirm=may_confirm, may_differ=may_differ)

        pages = self.file.hits(readings(written.figure), sought)[: 2 if self._is_brief else 2 * MOST_PAGES]
        for hits in pages:
            if hits in pages[MOST_PAGES:] and (found.status != "differs" or found.score > 1.2):
                break  # Only a doubtful difference is worth more pages.
            is_good = found.place and found.place.cell and found.score >= 1 and found.place.match.lacking < 0.4
            is_good = is_good and (found.status == "found" or digits_of(written.figure) > 2)
            if found.status != "confirmed" and hits.score >= pages[0].score * (0.9 if is_good else 0.4):
                found = with_page(hits)
        if may_differ and found.status != "confirmed" and found.score < 1.2 and not self._is_brief:
            for hits in self.file.hits(digit_swaps(written.figure), sought, 2)[:2]:
                found = with_page(hits) if hits.score >= max(0.7, 1.5 * found.score) else found
        return found, places

    def _named_on(self, passage: Evidence) -> Iterator[Place]:
        figure, reader = self.written.figure, PageReader(self.file.page(passage), self.query)
        cells = CellChooser(reader.fitter, partial(may_hold, figure)).named()
        places = (place for cell in cells for place in reader.at(*cell.span))
        return (place for place in places if is_kind(figure, place) and place.match.is_plain)

    def _places(self, passage: Evidence, spans: Sequence[tuple[int, int]]) -> list[Place]:
        if not spans:  # Laying a page out is slow.
            return []
        reader = PageReader(self.file.page(passage), self.query)
        return [place for span in spans for place in reader.at(*span)]

    @cached_property
    def query(self) -> FigureQuery:
        return self._files.query(self.written, self.file)

    @cached_property
    def _likeliest(self) -> Sequence[Sequence[Evidence]]:
        """The file's statements that bear on the figure's words, and its other pages that match them best."""
        most = 3 if self.file.document.entry.pages else 6  # Other passages are half a page long.
        terms = " ".join(term.replace("_", " ") for term in sorted(self.query.said.own.needed - {CHANGE}))
        words = f"{terms} {self.written.words}"
        return self._files.library.best_pages(words, self.file.document, most) if terms else ()


def _with_recast(written: MemoFigure, found: Tie, earlier: Sequence[Tie], searches: Sequence[_Search]) -> Tie:
    """With a note, if another filing of the company gives another value for the same cell."""
    assert found.place
    ours, cell = found.place.page.calendar, found.place.cell
    rivals = [other.place for other in earlier if other.status == "differs"]
    for search in searches if cell and found.status == "confirmed" and not rivals else ():
        theirs = search.file.document.reported
        is_next = (theirs.months, theirs.end_year) == (ours.months, (ours.end_year or 0) + 1)
        if is_next and search.candidate.is_own and not search.file.has(search.written.figure, search.query.sought, 0):
            named = search.named(anywhere=False)
            rivals += [named] if named and named.cell and cell and named.cell.label == cell.label else []
    for rival in filter(None, rivals):
        if rival.page.calendar.end not in ("", ours.end) and not holds(written.figure, rival):
            when, source = "later" if rival.page.calendar.end > ours.end else "earlier", rival.page.evidence.source
            return replace(found, reason=f"It was recast: the {when} {source} gives {rival.stated}.")
    return found
