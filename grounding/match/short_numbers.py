"""The verdict on a short number, which may name a thing (Boeing 737), count things or give a length of time."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from ...schema.cells import FigureCheck, FigureStatus
from ..parse.figures import Figure
from ..parse.sentences import Description
from .figures import check_figure
from .support import Support

_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_NEXT_WORDS = re.compile(r"(?:[\s-]+[a-z]+){1,3}")
_OF_THE_WRITING = re.compile(
    r"(?:\s[a-z]+)?\s(?:reason|factor|way|cause|driver|point|thing|source|figure|side|part|step|explanation|estimate)s?\b"
)
_LOOKING_BACK = re.compile(r"(?i)\b(?:over|last|past|all|both|each of|across)\s(?:the\s)?(?:last\s|past\s)?\Z")
_AVERAGED = re.compile(
    r"(?i)[\s-](?:fiscal\s)?(?:\w+\s){1,3}(?:average|mean|CAGR|compound|period|trend|change|growth|total)"
)
_UNIT_ELSEWHERE = re.compile(r"\)|\s?(?:[-–]|to\b|and\b|or\b|\Z|[,.\n])")
_MOST_QUOTED = 2_000


@dataclass(frozen=True)
class ShortNumber:
    """A number of `text` that isn't plainly a figure, with the sources that the text cites."""

    number: Figure
    text: str
    cited: Sequence[Support]
    context: Support
    """The query, which may lend a name or a length of time."""

    def check(self) -> FigureCheck | None:
        """Return the verdict on it, or None if it is only a word, as in "one of"."""
        if self.number.role == "code":
            return self._as_code()
        if self.number.is_count:
            return self._as_length() if self.number.time else self._as_count()
        return self._as_name()

    def _as_code(self) -> FigureCheck | None:
        """10-K and COVID-19 are no quantities, and in 3M's own filing 3M is not even a number."""
        word = next(w for w in re.finditer(r"[^\s,;'’()]+", self.text) if w.end() > self.number.digits[0])
        written = word[0].rstrip(".:")
        own = any(written.casefold() in f"{source.heading} {source.name}".casefold() for source in self.cited)
        return None if own else FigureCheck(text=written, status="unchecked", start=word.start())

    def _as_count(self) -> FigureCheck | None:
        same, other = self._used_alike(self._counts_the_same)
        given = self._as_figure()
        if not given.fails and (same or not other or given.status == "calculated"):
            return given
        if other:
            return self._verdict("differs", other)
        if self.number.values[0] == 1:
            return None
        # A writer may count their own reasons, or a list that they or the source spell out.
        lists = (self.text[self.number.end :], *(source.quote for source in self.cited))
        items = {len(re.split(r",\s(?:and\s)?|\sand\s|;\s", part.partition(":")[2] or part)) for part in lists}
        own = _OF_THE_WRITING.match(self.text, self.number.end) or self.number.values[0] in {*items, len(self.cited)}
        of_rows = self.text[: self.number.start].lower().endswith("all ") and any(s.cells for s in self.cited)
        return self._verdict("unchecked" if own or of_rows else "absent")

    def _as_length(self) -> FigureCheck:
        number, cited = self.number, self.cited
        for source in cited:
            if any(n.time and _length(n) == _length(number) for n in source.quoted[:_MOST_QUOTED]):
                return self._verdict("found").but(cites=source.id, page=source.page_number)
        given = self._as_figure()
        equal = ((n, s) for s in cited for n in s.near(number.values[0]) if n.values == number.values or s.computed)
        if not given.fails and any(_has_unit_elsewhere(n, source) for n, source in equal):
            return given
        looks_back = _LOOKING_BACK.search(self.text, 0, number.start)
        _, other = self._used_alike(lambda n, s: bool(n.time) and " end" not in s.page[n.end : n.end + 14])
        if other and other.time == number.time and not looks_back:
            return self._verdict("differs", other)
        # Code can count the years that are cited, for "over three years" or a "two-year average".
        years = set[int]().union(*(source.years for source in cited))
        counted = number.time == "year" and number.values[0] <= len(years)
        elsewhere = (n for source in (*cited, self.context) for n in source.unquoted().quoted[:_MOST_QUOTED] if n.time)
        stated = any(_length(n) == _length(number) for n in elsewhere)
        framing = stated or (counted and (looks_back or _AVERAGED.match(self.text, number.end)))
        return self._verdict("unchecked" if framing else "absent")

    def _as_name(self) -> FigureCheck:
        """A label may be a count, so the source must have it. A name fails only if the source numbers it otherwise."""
        is_label, given = self.number.role == "label", self._as_figure()
        if is_label and not given.fails:
            return given
        same, other = self._used_alike(self._has_the_same_name)
        places = " ".join(f"{source.page} {source.origin}" for source in (*self.cited, self.context))
        mentioned = re.search(rf"(?<![\d.,]){re.escape(self.number.text)}(?!\d|[.,]\d)", places)
        if other and not same and (is_label or not mentioned):
            return self._verdict("differs", other)
        return given if is_label and not mentioned else self._verdict("unchecked")

    def _as_figure(self) -> FigureCheck:
        return check_figure(self.number._replace(role="figure"), Description(), self.cited)

    def _used_alike(self, alike: Callable[[Figure, Support], bool]) -> tuple[bool, Figure | None]:
        """Whether this value is among the quoted numbers that are used `alike`, and any other value that is."""
        quoted = ((n, source) for source in self.cited for n in source.quoted[:_MOST_QUOTED])
        found = [n for n, source in quoted if n.role not in ("year", "day", "code") and alike(n, source)]
        others = [n for n in found if n.values != self.number.values]
        return len(others) < len(found), next(iter(others), None)

    def _counts_the_same(self, other: Figure, source: Support) -> bool:
        return other.bare and bool(_nouns_after(self.number, self.text) & _nouns_after(other, source.page))

    def _has_the_same_name(self, other: Figure, source: Support) -> bool:
        name = re.search(r"([A-Z]\w+)\W{1,2}\Z", self.text[max(0, self.number.start - 30) : self.number.start])
        before = source.page[max(0, other.start - 45) : other.start]
        return bool(name and re.search(rf"(?i)\b{name[1]}\b\W{{1,3}}(?:[a-z]+\W{{1,2}}){{0,2}}\Z", before))

    def _verdict(self, status: FigureStatus, other: Figure | None = None) -> FigureCheck:
        text, expected = self.number.text, other and other.text
        check = FigureCheck(text=text, status=status, start=self.number.start, expected=expected)
        instead = f", which gives {expected}" if other else ""
        return check.but(reason=f"{text} is not in what the claim cites{instead}.") if check.fails else check


def _length(number: Figure) -> tuple[Decimal, str]:
    """A year is twelve months, but no number of weeks."""
    months = _MONTHS.get(number.time)
    return (number.values[0] * months, "month") if months else (number.values[0], number.time)


def _has_unit_elsewhere(number: Figure, source: Support) -> bool:
    """Whether its unit may be in a header, a formula's name or the end of a range."""
    apart = source.computed or source.cell_of(number) or _UNIT_ELSEWHERE.match(source.page, number.end)
    return number.bare and not number.time and bool(apart)


def _nouns_after(number: Figure, text: str) -> set[str]:
    words = _NEXT_WORDS.match(text, number.end)
    return {word.removesuffix("s") for word in re.findall(r"[a-z]{4,}", words[0] if words else "")[:2]}
