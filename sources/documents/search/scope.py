"""Finds which documents a query is about, from the entities and periods that it names.

The result is a weight for each document, never a filter: a name or year can mislead.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ....grounding.parse.periods import mentions
from ....schema.cells import Period
from ..companies import name_key
from ..document import Document
from .keywords import Keywords
from .terms import STOP_WORDS, stems

OTHER_ENTITY = 0.15
"""The weight of a document about something other than what the query surely names."""
OTHER_FILER, OTHER_YEAR = 0.03, 0.3
"""The same for another company's filing, and for the right company's filing for another year."""
LONG = 30
"""In files with fewer passages than this, a word that is nowhere else is as likely to be a topic as a name."""
_WORD = re.compile(r"\d{1,2}-?[^\W\d_](?![^\W\d_])|[^\W\d_]+(?:&[^\W\d_]+)?")
_FORM = re.compile(r"(?i)(?<![a-z\d])(10-?[kq]|[68]-?k|20-?f)(?![a-z\d])")
_NOT_NAMES = STOP_WORDS | set("annual report form dated final draft inc corp corporation ltd plc co q h".split())


@dataclass(frozen=True)
class Scope:
    weights: dict[int, float]
    """By file key. The likeliest documents have 1."""
    names: set[str]
    """The stems of the query's words that named an entity."""
    entities: dict[frozenset[int], str]
    """The documents of each entity named, with the words that name it."""


@dataclass(frozen=True)
class _Mention:
    words: str
    keys: set[int]
    """The documents that have the words in their names."""
    is_entity: bool
    density_in: dict[int, float]
    """How densely each document uses the words, compared with the documents that have them in their names."""


class _Dates(NamedTuple):
    years: set[int]
    quarters: set[int]
    days: set[str]
    """The dates named, and the last days of periods."""
    is_event: bool
    """Whether it is a day and no period, as a current report's is."""

    @classmethod
    def of(cls, periods: Iterable[Period]) -> "_Dates":
        periods = list(periods)
        years, quarters = {p.any_year or 0 for p in periods} - {0}, {p.quarter or 0 for p in periods if p.months != 12}
        days = {period.end for period in periods if len(period.end) == 10}
        return cls(years, quarters - {0}, days, bool(days) and not any(period.months for period in periods))


class Directory:
    """The documents, by the names that a query may call them. `companies` is what `companies_of` gives for them."""

    def __init__(self, documents: Sequence[Document], companies: Mapping[str, str], keywords: Keywords) -> None:
        self._documents = {document.entry.key: document for document in documents}
        self._keywords = keywords
        self._total = self._size(self._documents)
        self._named: defaultdict[str, set[int]] = defaultdict(set)
        self._initials: defaultdict[str, set[int]] = defaultdict(set)
        self._filers = {key: companies[d.company] for key, d in self._documents.items() if d.company}
        self._called = {name_key(name): company for name, company in companies.items()}
        """These two give a company: by the key of its filing, and by the key of its whole name."""
        filings = defaultdict[str, set[int]](set)
        for key, company in self._filers.items():
            filings[company].add(key)
        self._named |= {name: {*filings[company]} for name, company in self._called.items()}
        for key, document in self._documents.items():
            for text in (*document.name.split("/"), document.entry.title.partition(",")[0]):
                words = _words(text)
                for start, end in _name_spans(words):
                    self._named[_name_key(words[start:end])].add(key)
                    if end - start > 1 and start == 0:
                        self._initials[" ".join(map(str.lower, words[:end]))].add(key)

    def scope(self, query: str) -> Scope:
        """Return the entities that `query` names, and a weight for every document."""
        found = list(self._mentions(query))
        named = [mention for mention in found if mention.is_entity]
        about = set[int]().union(*(mention.keys for mention in named))
        topical = set[int]().union(*(mention.keys for mention in found if not mention.is_entity))
        asked, forms = _Dates.of(mention.period for mention in mentions(query)), _forms(query)
        fits = {key: _period_weight(asked, _Dates.of(document.periods)) for key, document in self._documents.items()}
        # Where a company has a filing for the very period, its other years come only after that has run out.
        exact = [m.keys for m in named if any(fits[key] >= 1 for key in m.keys & self._filers.keys())]
        weights: dict[int, float] = {}
        for key, document in self._documents.items():
            # Between one entity's filings the period decides. In a mixed folder it only hints.
            weights[key] = fits[key] ** (1 if about else 0.5 if asked.years else 0)
            other_year = key in self._filers and asked.years and not asked.years & _Dates.of(document.periods).years
            weights[key] *= OTHER_YEAR if other_year and any(key in keys for keys in exact) else 1
            weights[key] *= 1.5 if forms and forms & _forms(f"{document.name} {document.entry.title}") else 1
            weights[key] *= 1.1 if key in topical else 1
            if about and key not in about:
                # Another company's own filing is about that company, however often it names this one.
                density_in = [] if key in self._filers else [mention.density_in.get(key, 0) for mention in named]
                weights[key] *= max([OTHER_FILER if key in self._filers else OTHER_ENTITY, *density_in])
        widest = [frozenset(m.keys) for m in named if not any(m.keys < other.keys for other in named)]
        entities = {keys: " ".join(m.words for m in named if m.keys <= keys) for keys in widest}
        for keys in entities or [weights.keys()]:
            best = max(weights[key] for key in keys)
            weights |= {key: weights[key] / best for key in keys}
        names = {stem for mention in named if self._size(mention.keys) >= LONG for stem in stems(mention.words)}
        return Scope(weights, names, entities)

    def _mentions(self, query: str) -> Iterator[_Mention]:
        """The query's words that are in documents' names, longest first."""
        words = _words(query)[:300]
        taken: set[int] = set()
        # A name may end in a small word, as Snap-on does.
        pairs = ((n, n + 2) for n in range(len(words) - 1) if _name_key(words[n : n + 2]) in self._called)
        for start, end in sorted([*_name_spans(words), *pairs], key=lambda run: run[0] - run[1]):
            if taken.isdisjoint(range(start, end)) and (keys := self._named.get(_name_key(words[start:end]))):
                taken.update(range(start, end))
                text = " ".join(words[start:end])
                if company := self._called.get(name_key(text)):  # Another company's name may begin with it.
                    keys = {key for key in keys if self._filers.get(key, company) == company} or keys
                # A capital at the very start says nothing.
                yield self._mention(text, keys, proper=not (text if start else text[1:]).islower())
        for word in dict.fromkeys(word for n, word in enumerate(words) if n not in taken and not word.islower()):
            if word.lower() not in _NOT_NAMES and (keys := self._files_abbreviated_by(word)):
                mention = self._mention(word, keys, proper=False)
                yield from [mention] if mention.is_entity else ()

    def _files_abbreviated_by(self, word: str) -> set[int]:
        """The documents whose names `word` starts (Ulta, JPM) or shortens (J&J, AmEx)."""
        short = _name_key([word])
        found = [keys for name, keys in self._named.items() if len(short) > 2 and name.startswith(short)]
        if not word[1:].islower():
            letters = re.sub("(?<=[A-Z])[n&](?=[A-Z])", "", word).lower()
            found += [keys for name, keys in self._initials.items() if _shortens(letters, name.split())]
        return set[int]().union(*found)

    def _mention(self, words: str, keys: set[int], *, proper: bool) -> _Mention:
        """An entity's name is found mostly in its own documents, where a topic's is found all over."""
        spread = {key: count for key, count in self._keywords.count_by_file(words).items() if key in self._documents}
        inside = sum(count for key, count in spread.items() if key in keys)
        outside, own = sum(spread.values()) - inside, self._size(keys)
        density = max(inside, 1) / own
        if not words.islower() and self._called.get(name_key(words), "") in map(self._filers.get, keys):
            is_entity = True
        elif proper:  # By density, so that a short filing among long ones stands out.
            is_entity = density >= 3 * outside / max(self._total - own, 1) or outside == 0
        else:
            is_entity = own >= LONG and inside >= 9 * outside
        density_in = {key: 0.9 * min(count / self._size([key]) / density, 1) for key, count in spread.items()}
        return _Mention(words, keys, is_entity, density_in)

    def _size(self, keys: Iterable[int]) -> int:
        return sum(self._documents[key].entry.passages for key in keys)


def _words(text: str) -> list[str]:
    return _WORD.findall(_FORM.sub(" ", unicodedata.normalize("NFKC", text)))


def _name_spans(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The bounds of up to four words in a row that could be a name."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + 4, len(words)) + 1):
            if len(_name_key(words[start:end])) > 1 and not _NOT_NAMES & {words[start].lower(), words[end - 1].lower()}:
                yield start, end


def _name_key(words: Sequence[str]) -> str:
    return re.sub("[&-]", "", "".join(word for word in words if word.lower() != "and")).casefold()


def _shortens(letters: str, words: Sequence[str]) -> bool:
    """Whether `letters` are the first one or two of each word."""
    if not words:
        return not letters
    return any(letters.startswith(words[0][:n]) and _shortens(letters[n:], words[1:]) for n in (1, 2))


def _forms(text: str) -> set[str]:
    return {form.lower().replace("-", "") for form in _FORM.findall(text)}


def _period_weight(asked: _Dates, covered: _Dates) -> float:
    """Return how likely a document that covers some dates is to answer a query about others."""
    if not asked.years or not covered.years:
        year = 0.85 if asked.years else 1.0
    elif (latest := max(asked.years)) in covered.years:
        year = 1.0
    elif (asked.years | {latest + 1}) & covered.years:
        year = 0.65  # The next year's report has the comparatives.
    elif latest - 1 in covered.years:
        year = 0.55  # And the last year's has the forecast.
    else:
        year = 0.4
    if asked.days & covered.days:
        return 1.5
    if asked.quarters:
        return year * (1 if asked.quarters & covered.quarters else 0.6)
    return year * (0.8 if covered.quarters - {4} or covered.is_event else 1)
