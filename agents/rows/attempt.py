"""One attempt at a row of a grid: what lookup finds, what its worker is shown, and the cells that pass the check."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from html import unescape
from itertools import zip_longest

from ...config.terms import terms_in
from ...grounding.claims import Ungrounded
from ...grounding.formulas import name_key
from ...grounding.match.support import Support
from ...grounding.parse.notation import plain
from ...grounding.parse.terms import glossary
from ...grounding.values import Reading, names_period, read_value, yes_or_no
from ...schema.evidence import Citation, Claim, Evidence, Rejection
from ...schema.grid import NUMERIC, Column, Coverage, GridCell
from ...schema.rows import WHOLE, EarlierCell, RowFile, RowTask
from ...schema.submissions import Cells, DraftCell, DraftClaim
from ...sources.cutting import brief
from ...sources.documents.document import Document
from ...sources.documents.library import Library
from ...sources.documents.lookup import look_up
from ...tools.lookups import LookedUp, looked_up
from ..workspace import Workspace

PAGES = 3
"""Passages that are shown for each column of a long file."""
MOST_NOTED = 20
"""The searches, and the pages, that an empty cell keeps."""
_EMPTY = ("", "null", "not stated", "n/a", "-", "–", "—")
_FROM_NOTES = "Code looked it up outside the main statements, where a line may only look like what was asked for."


def documents_of(files: Iterable[RowFile], library: Library) -> list[Document]:
    """Return the library's documents for those of the files that it still has, even if their folder has moved."""
    found: list[Document] = []
    for file in files:
        named = library.documents_at(file.source)
        in_place = [document for document in named if document.listed.folder == file.folder]
        found += in_place or [document for document in named if document.entry.hash == file.hash][:1]
    return found


class RowAttempt:
    """Fills a row's cells, keeping `row` up to date. The worker sees only `own`, a part of the `library`."""

    prompt = "row_worker"

    def __init__(self, workspace: Workspace, row: RowTask, library: Library, own: Library) -> None:
        self.workspace, self.row, self.own = workspace, row, own
        self.is_whole = False
        """Whether the worker has been shown all of the row's text."""
        self.waiting = row.open_columns
        """The columns that have had no sound cell yet."""
        self._library = library
        self._searched: dict[str, list[str]] = {}
        self._found: dict[str, list[Evidence]] = {}

    @property
    def terms(self) -> dict[str, str]:
        asked = (text for column in self.waiting for text in (column.name, column.question))
        return terms_in(self.workspace.settings.terms, *asked)

    def look_up(self) -> None:
        """Fill the columns that name a line of one of the row's tables. No model is needed."""
        settings = self.workspace.settings
        words, is_filed = glossary(settings.synonyms), all(d.reported.end for d in self.own.documents())
        for column in self.waiting:
            asked = column.question or column.name
            is_measure = bool(needed := words.read(asked).needed) and needed <= words.measures
            is_figure = column.type in NUMERIC or is_measure or terms_in(settings.terms, asked)
            # Any other column of text asks for a figure only if it names a line of the main statements. A single
            # word, such as "Marketing", may be a topic.
            if column.type in ("date", "yes/no") or not (is_figure or (is_filed and asked.split()[1:])):
                continue
            asked += "" if names_period(column) or not self.row.period else f" , {self.row.period}"
            asked += " , %" * (column.type == "percent" and not terms_in(settings.terms, asked))
            found = self._look_up(asked, self.own)
            is_one = len({one.period for one in found if not one.recast_note}) == 1
            if is_one and (is_figure or not found[0].is_from_notes):
                self._keep_looked_up(column, found[0], asked)

    def evidence(self) -> list[Evidence]:
        """Return all of a short row's text. For a long one, return the pages cited before and each column's best."""
        if self.row.is_shown_whole:
            self.is_whole = True
            pages = self._passages()
            return list(map(self.own.with_page_cells, pages)) if any(c.type in NUMERIC for c in self.waiting) else pages
        leads = [passage for passage in self._passages() if passage.id in self.row.leads] if self.row.leads else []
        ranks = zip_longest(*(self.search(column, PAGES) for column in self.waiting))
        chosen, room = dict[str, Evidence](), WHOLE // 2
        for passage in (*leads, *(passage for rank in ranks for passage in rank if passage)):
            if passage.id not in chosen and (room := room - len(passage.text)) >= 0:
                chosen[passage.id] = self.own.with_page_cells(passage)
        return list(chosen.values())

    def search(self, column: Column, k: int) -> list[Evidence]:
        """Return the column's `k` best passages, skipping those that an earlier attempt read in vain."""
        earlier = self.row.cells.get(column.name)
        seen = earlier.pages if earlier and earlier.status == "not_stated" else ()
        query = " ".join(filter(None, (column.name, column.question, *terms_in(self.terms, column.name).values())))
        found = self.own.find(query, k + len(seen))
        self.workspace.meter.warnings += found.warnings
        self._searched[column.name] = [query]
        self._found[column.name] = [passage for passage in found.evidence if self._place(passage) not in seen][:k]
        return self._found[column.name]

    def submit(self, submitted: Cells) -> list[str]:
        """Keep the cells that pass the check, and return what to mend in the rest."""
        drafts = {name_key(unescape(draft.column)): draft for draft in submitted.cells}
        problems: list[str] = []
        for column in self.waiting:
            try:
                self._accept_cell(column, drafts.get(name_key(unescape(column.name))))
            except Ungrounded as problem:
                problems.append(f'Refused: "{column.name}". {problem}')
                self.row = self.row.failing([column.name], f"Its answer was refused by code's check. {problem}")
        return problems and [
            *problems,
            "The other cells are kept. Submit only the refused ones again, mended or as null.",
        ]

    def quote(self, column: Column, passage: Evidence, words: str) -> None:
        """Fill a cell with a passage's own words. It gets no number, date or yes, since that would take judgement."""
        self.workspace.shown[passage.id] = passage
        claim = self.workspace.accept(DraftClaim(text=words, citations=(Citation(id=passage.id, quote=words),)))
        if isinstance(claim, Rejection):
            return self.leave_empty(column)
        reason = "This passage matches the column's words. No model has read it, so it may not answer."
        value = " ".join(words.split()) if column.type == "text" else None
        self._keep(column, claim, Reading(value, " ".join(words.split())), reason=reason)

    def leave_empty(self, column: Column, reason: str = "", *, for_repair: bool = False) -> None:
        """Mark a cell as not stated, with the searches and pages tried. `for_repair` keeps it open for another try."""
        earlier = self.row.cells.get(column.name) or GridCell(column=column.name, status="not_stated")
        briefed = {passage.id for found in self._found.values() for passage in found}
        shown = [e for e in self.workspace.shown.values() if isinstance(e, Evidence) and e.kind == "passage"]
        read = [] if self.is_whole else [*self._found.get(column.name, ()), *(e for e in shown if e.id not in briefed)]
        searches = (*self._searched.get(column.name, ()), *(search.query for search in self.workspace.searches))
        cell = GridCell(
            column=column.name,
            status="not_stated",
            coverage=self._coverage,
            reason=reason,
            flags=tuple(f"{f.source} could not be read in full: {f.problem}." for f in self.row.files if f.problem),
            searches=tuple(dict.fromkeys((*earlier.searches, *searches)))[:MOST_NOTED],
            pages=tuple(dict.fromkeys((*earlier.pages, *map(self._place, read))))[:MOST_NOTED],
        )
        self._set_cell(cell, is_open=for_repair)

    @property
    def _coverage(self) -> Coverage:
        return "whole" if self.is_whole and not any(file.problem for file in self.row.files) else "searched"

    def _accept_cell(self, column: Column, draft: DraftCell | None) -> None:
        if draft is None:
            raise Ungrounded("No cell was submitted for it.")
        value = (draft.value or "").strip()
        # A "no" with nothing to show for it is silence.
        if value.lower() in _EMPTY or (yes_or_no(value) is False and not draft.citations):
            return self.leave_empty(
                column, self._nearest_words(draft), for_repair=not (self.is_whole or self.row.was_read)
            )
        cited = [c.id for c in draft.citations if c.id in self.workspace.shown]
        self.row = self.row.but(leads=tuple(dict.fromkeys((*self.row.leads, *cited))))
        for item in (self.workspace.shown[id_] for id_ in cited):
            if isinstance(item, Evidence) and not item.cells and column.type != "yes/no":
                self.workspace.shown[item.id] = self.own.with_page_cells(item)
        claim, reading = self._check_cell(column, draft.but(value=value), self.row.period)
        self._keep(column, claim, reading)
        self.row = self.row.but(unreviewed=(*self.row.unreviewed, column.name))

    def _nearest_words(self, draft: DraftCell) -> str:
        """The source's own words that came near to answering, if the worker has cited any."""
        with suppress(Ungrounded):
            for citation in self.workspace.citations(draft.citations[:1]):
                if isinstance(passage := self.workspace.shown[citation.id], Evidence):
                    return f"The nearest words ({self._place(passage)}): “{brief(citation.quote, 400)}”"
        return ""

    def _check_cell(self, column: Column, draft: DraftCell, period: str) -> tuple[Claim, Reading]:
        """Return a cell's claim and value. Raises `Ungrounded` if either fails the check."""
        asked, value = f"{self.row.label} ; {column.name} ; {column.question}", draft.value or ""
        try:
            citations = self.workspace.citations(draft.citations, draft.formula)
            cited = [Support.of(self.workspace.shown[c.id], c.quote) for c in citations]
            if not cited:
                raise Ungrounded("It cites nothing. Quote the words that give it, or submit null.")
            reading = read_value(value, column, draft.text, cited, period)
        except Ungrounded as problem:
            self.workspace.refuse(Rejection(text=draft.text or f"{column.name}: {value}", reason=str(problem)))
            raise
        # The reader follows the cell to its claim's figure, so the claim must have it.
        digits = reading.text.strip("-$€£¥%").partition(" ")[0]
        is_told = draft.text.strip() and (column.type not in NUMERIC or digits in plain(draft.text))
        text = draft.text if is_told else f"{column.name}: {reading.text.rstrip('.')}."
        claim = self.workspace.ground(DraftClaim(text=text[:2000], citations=tuple(citations)), asked)
        if isinstance(claim, Rejection):
            self.workspace.refuse(claim)
            raise Ungrounded(claim.reason)
        return claim, reading

    def _keep(self, column: Column, claim: Claim, reading: Reading, **more: object) -> None:
        self.workspace.keep(claim)
        cell = GridCell(column=column.name, status="answered", claims=(claim.id,), coverage=self._coverage)
        self._set_cell(cell.but(**reading._asdict(), **more))

    def _set_cell(self, cell: GridCell, *, is_open: bool = False) -> None:
        self.waiting = [column for column in self.waiting if column.name != cell.column]
        still_open = tuple(name for name in self.row.open if name != cell.column or is_open)
        self.row = self.row.but(cells=self.row.cells | {cell.column: cell}, open=still_open)

    def _look_up(self, asked: str, library: Library) -> list[LookedUp]:
        settings = self.workspace.settings
        find = partial(look_up, library, terms=glossary(settings.synonyms), among=library.documents())
        return looked_up(asked, settings.terms, find)

    def _keep_looked_up(self, column: Column, found: LookedUp, asked: str) -> None:
        self.workspace.shown |= {item.id: item for item in found.evidence}
        citation = Citation(id=found.evidence[0].id, quote=found.evidence[0].text)
        draft = DraftCell(column=column.name, value=found.amount, text=found.sentence, citations=(citation,))
        refused = list(self.workspace.rejections)
        # Even in a column of text, it is read as a number, so that a loss keeps its sign.
        numeric = column if column.type in NUMERIC else column.but(type="number")
        try:
            claim, reading = self._check_cell(numeric, draft, "")
        except Ungrounded:  # No claim was made to anyone: the column is left to the worker.
            self.workspace.rejections = refused
            return
        notes: Iterable[str] = ()
        if found.period.any_year and (later := documents_of(self.row.later, self._library)):
            dated = asked if self.row.period or names_period(column) else f"{asked} , {found.period}"
            with_later = self._library.within([*self.own.documents(), *later])
            notes = (one.recast_note for one in self._look_up(dated, with_later))
        period = str(found.period) if found.period.any_year else ""
        value = reading.value if numeric is column else reading.text
        reading = reading._replace(value=value, period=period, flags=(*reading.flags, *filter(None, notes)))
        reason = _FROM_NOTES if found.is_from_notes else "Code looked it up in a table, with no model."
        self._keep(column, claim, reading, reason=reason, is_looked_up=True, is_from_notes=found.is_from_notes)
        passed = (self.row.before or {}).get(column.name, EarlierCell()).passed
        if passed and passed.claims == (claim.id,):
            self.workspace.keep(claim.but(reviewed=True))
            self._set_cell(passed.but(flags=(*reading.flags, *passed.review_flags)))

    def _passages(self) -> list[Evidence]:
        return [p for d in self.own.documents() for p in self.own.read(d.source, folder=d.listed.folder)]

    def _place(self, passage: Evidence) -> str:
        return ", ".join(filter(None, (passage.source if self.row.files[1:] else "", passage.locator)))
