"""Reading a document in order, to know which company and period each sentence is about."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...schema.audit import DocumentBlock
from ...schema.cells import Period
from ..parse.figures import Figure
from ..parse.notation import decimal_marks, plain
from ..parse.periods import without_periods
from .dating import opening_periods, reporting_periods
from .memo_figure import MemoScope

Companies = Callable[[str], Sequence[str]]
"""From a run of capitalised words to the companies among the sources that it names."""

_NAME = re.compile(r"(?:\b(?:\d+[A-Z]|[a-z]?[A-Z])[\w&.-]*(?: &)? ?)+")
_IN_PASSING = re.compile(
    r"(?i)\b(?:to|than|like|unlike|with|against|versus|vs\.?|from|behind|of|by|rivals?|peers?|competitors?)\s(?:the\s)?\Z"
)
_OWNER_AFTER = re.compile(r"(?:\s[a-z]+){0,2}\s(?:at|for)\s")
_OWN_VIEW = re.compile(
    r"(?i)\b(?:(?:we|I)\s(?:\w+\s){0,2}?(?:think|believe|see|model|project|pencil|value|put|reckon|calculate|propose"
    r"|recommend|suggest|look for|need|want|apply|use)|estimates?(?= that| it| the)"
    r"|(?:we|our\s(?:\w+\s){0,3}?)\s?estimat\w+"
    r"|expects?|expecting|forecasts?|assum(?:es?|ing|ptions?)|anticipates?|guidance|guide[sd]|outlook|scenario|\Aif"
    r"|our\s(?:own\s)?(?:model|numbers|view|valuation|target|analysis|reckoning|calculations?|sum|DCF)"
    r"|(?:base|bull|bear|stress|downside|upside)\scase)\b"
)
"""These make estimates of all the figures that follow in their sentence."""
_NOT_YET = re.compile(
    r"(?i)\b(?:will|would|could|should|might|may\s[a-z]+|if|plans?\sto|aims?|proposed?|estimate[ds]?"
    r"|expected|projected|anticipated|assumed|budgeted|target(?-i:(?<=target))|price target|target price"
    r"|next\s(?:fiscal\s)?(?:year|quarter))\b"
    r"|(?-i:\d\d ?[EFP]\b|\b(?:Budget|Plan|Forecast)\b)"
)
_FIRST_PERSON = re.compile(r"(?i)\b(?:we|our|I|my|target|case)\b")
_AHEAD = re.compile(r"(?i)\b(?:forecasts?|estimates?|projections?|scenarios?|assumptions)\b")
_LOOKS_BACK_ON = re.compile(r"(?i)\b(?:after|(?<=[a-z]s )from)\b")
"""A title such as "Acme after 2024" or "Lessons from 2024" is about that year."""
PART = re.compile(r"(?i)\b(?:the|its|their|['’]s) ([a-z-]+) (?:segment|division|unit|business|arm|region)\b")
"""A part of the business that is named in plain words."""
_RECALLED = 400
_LEAD_IN = 9
"""The level of a line that reads as a heading and isn't marked as one."""


class _Heading(NamedTuple):
    level: int
    text: str
    companies: tuple[str, ...]
    periods: tuple[Period, ...]


def names_in(text: str) -> list[tuple[int, str]]:
    """Return each run of capitalised words that is no date, with where it starts."""
    return [(run.start(), run[0].strip(" .")) for run in _NAME.finditer(without_periods(text))]


def is_forecast(words: str, before: str = "") -> bool:
    """Return whether a figure's words, or those `before` it in its sentence, make it an estimate or a target."""
    words, before = (re.sub(r"(?i)\bthan (?:\w+ ){0,2}(?:expected|forecast)", "", text) for text in (words, before))
    return bool(_NOT_YET.search(words) or _OWN_VIEW.search(words) or _OWN_VIEW.search(before))


class ScopeTracker:
    """Keeps track of the current company and period. Call `enter` with each block, then `read` with its sentences."""

    def __init__(self, blocks: Sequence[DocumentBlock], companies: Companies, period: Period | None = None) -> None:
        """`period` is the one to take the document to be about, if its title names none."""
        self._companies = companies
        self.marks = decimal_marks(" ".join(block.text for block in blocks[:500]))[0]
        """The document's decimal mark."""
        self._headings: list[_Heading] = []
        self._subject: tuple[str, ...] = ()
        """The company that a sentence was last about."""
        self._periods: dict[str, tuple[Period, ...]] = {}
        """The first that were given for each company, and under no name for the whole document."""
        self._paragraph = MemoScope()
        self._named = Counter(name for block in blocks for _, name in self._names(block.text))
        self._main = self._main_company(blocks)
        # The title's period, or else the one that the text names most often outside its forecasts.
        texts = [plain(block.text) for block in blocks[:500] if not block.position]
        past = (part for text in texts for part in re.split(r"(?<=[.;])\s", text) if not is_forecast(part))
        named = Counter(period for sentence in past for period in reporting_periods(sentence))
        commonest = sorted(named, key=lambda period: (named[period], period.any_year or 0))[-1:]
        title = _LOOKS_BACK_ON.sub("in", "".join(texts[:1])[:120])
        self._periods[""] = reporting_periods(title) or ((period,) if period else tuple(commonest))

    def enter(self, block: DocumentBlock) -> None:
        """Move on to the next block. A heading, or a line that reads as one, sets the scope of what follows it."""
        text = plain(block.text)
        names, periods = _distinct(name for _, name in self._names(text)), reporting_periods(text, self._periods[""])
        is_line = block.kind == "paragraph" and len(text) < 70 and not re.search(r"[.!?]\Z|[$€£%]\s?\d|\d\s?%", text)
        if block.kind == "heading" or (is_line and (names or periods or text.endswith(":"))):
            level = block.level or _LEAD_IN
            self._headings = [above for above in self._headings if above.level < level]
            self._headings.append(_Heading(level, text, names, periods))
            self._subject = names if len(names) == 1 else self._subject
            for name in self._in_headings() if periods else ():
                self._periods.setdefault(name, periods)
        self._paragraph = MemoScope()

    def read(self, sentence: str) -> MemoScope:
        """Return the scope of the next sentence, before its own names are taken into account."""
        before, headed = self._paragraph, self._in_headings()
        if len(headed) == 1:
            companies, is_sure = _distinct((*before.companies, *headed)), before.companies in ((), headed)
        else:
            companies = _distinct((*self._subject, *headed, *self._named))
            is_sure = len(companies) < 2 or bool(before.companies)
        named = _distinct(name for at, name in self._names(sentence) if not _is_in_passing(sentence, at))
        opening = opening_periods(sentence)
        for name in (named or companies)[:1] if opening and len(self._named) > 1 else ():
            self._periods.setdefault(name, opening)
        self._subject = named[:1] or self._subject
        so_far = f"{before.before} {sentence}"[-_RECALLED:]
        self._paragraph = MemoScope(named[:1] or before.companies, periods=opening or before.periods, before=so_far)
        headings = tuple(section.text for section in reversed(self._headings))
        is_ahead = bool(_AHEAD.search("".join(headings[:1])))
        scope = MemoScope(companies, is_sure, before.periods, before=before.before, headings=headings)
        return replace(scope, is_forecast=is_ahead, is_own_view=True)

    def of_figure(self, sentence: str, figure: Figure, words: str, scope: MemoScope) -> MemoScope:
        """Return the scope of one of the sentence's figures, which `words` are about."""
        names = self._names(sentence)
        link = _OWNER_AFTER.match(sentence, figure.end)
        owners = [name for at, name in names if link and at == link.end()]
        earlier = [(at, name) for at, name in names if at < figure.start]
        owners = owners or [name for at, name in earlier if not _is_in_passing(sentence, at)][-1:]
        others = _distinct(name for _, name in earlier)
        if owners:
            joint = len(others) > 1 and re.search(r"\b(?:respectively|combined|together)\b", sentence)
            scope = replace(scope, companies=_distinct((*owners, *others)), is_sure=not joint)
        elif set(others) - set(scope.companies[:1]):
            scope = replace(scope, companies=_distinct((*scope.companies, *others)), is_sure=False)
        is_own = scope.is_forecast or bool(_FIRST_PERSON.search(sentence, 0, figure.end + 20))
        ahead = is_forecast(words, sentence[: figure.start])
        return self._with_periods(replace(scope, is_forecast=scope.is_forecast or ahead, is_own_view=is_own))

    def of_cell(self, axes: str, corner: str, caption: str) -> MemoScope:
        """Return the scope of a table's cell, whose row and column are `axes`."""
        self._paragraph = MemoScope()
        scope = self.read("")
        names = (_distinct(name for _, name in self._names(text)) for text in (axes, corner, caption))
        if owners := next((found for found in names if len(found) == 1), ()):
            scope = replace(scope, companies=owners, is_sure=True)
        periods = reporting_periods(corner) or reporting_periods(caption)
        return self._with_periods(replace(scope, periods=periods, before=caption))

    def _with_periods(self, scope: MemoScope) -> MemoScope:
        """Add the periods of the headings, or else those first given for its company, after its paragraph's own."""
        company, in_headings = scope.companies[:1], self._in_headings()
        # An outer heading's period is less likely than an inner one's, and still possible.
        headed = [p for s in self._headings[::-1] if not s.companies or {*company} & {*s.companies} for p in s.periods]
        usual = headed or next(self._periods[n] for n in (*company, *in_headings[:1], "") if n in self._periods)
        scope = replace(scope, reported=tuple(usual[:1]))
        # A sentence about its customer or rival may still be from the filing of the section's company.
        companies = _distinct((*company, *in_headings[: len(in_headings) == 1])) if scope.is_sure else scope.companies
        return replace(scope, companies=companies, periods=tuple(dict.fromkeys((*scope.periods, *usual))))

    def _main_company(self, blocks: Sequence[DocumentBlock]) -> tuple[str, ...]:
        """The company that the whole document is about: the only one in its headings, or far the most often named."""
        headed = _distinct(name for block in blocks if block.kind == "heading" for _, name in self._names(block.text))
        (name, most), (_, next_most), *_ = *self._named.most_common(2), ("", 0), ("", 0)
        return headed if len(headed) == 1 else (name,) if not headed and most > 2 * next_most else ()

    def _in_headings(self) -> tuple[str, ...]:
        return next((above.companies for above in reversed(self._headings) if above.companies), self._main)

    def _names(self, text: str) -> list[tuple[int, str]]:
        return [(at, name) for at, run in names_in(text) for name in self._companies(run)]


def _is_in_passing(sentence: str, at: int) -> bool:
    """Whether the name that begins here is only what the subject is compared with."""
    link = _IN_PASSING.search(sentence, max(0, at - 20), at)
    owns = re.match(r"[\w&. -]{1,30}?['’]s?\s(?:about\s)?[$€£\d]", sentence[at:])
    return bool(link) and not owns and not re.match(r"(?i)of\b", link[0])


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
