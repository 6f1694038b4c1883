"""How near a source's words come to a document's, when neither repeats the other.

The score only says where a figure likely stands. It never confirms one: the check does that.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ..parse.sentences import Description
from ..parse.terms import CHANGE, DATA, Glossary, Wording, glossary, stem

Terms = frozenset[str]
_VAGUE = frozenset(map(stem, ("other", "paid", "continuing")))
_ATTRIBUTABLE, _OTHER = stem("attributable"), stem("other")
_NEAR, _ABOVE, _FAR = 1.0, 0.85, 0.5
"""What a word counts for in a row or column, in a sub-heading, and in a title."""


class WordMatch(NamedTuple):
    """How the words around a source's number compare with those about a document's figure."""

    score: float
    """About 1 for each key word that both have, less the words that only one has."""
    shared: float
    """The part of the score that the common words give."""
    own: float
    """The part of `shared` that comes from the figure's own words, and not from those around them."""
    lacking: float
    """What the document's words have that the source's lack."""
    is_named: bool
    """False if the document's own words name a measure, and the source's have nothing of them."""
    is_other_part: bool
    """Whether the source says it of a part of the business that the document doesn't name."""

    @property
    def by_own_words(self) -> float:
        """The score without what the words around the figure's own add to it."""
        return self.score - self.shared + self.own

    @property
    def extra(self) -> float:
        """What the source's words have that the document's lack, less the bonus for a financial statement."""
        return self.shared - self.lacking - self.score

    @property
    def is_plain(self) -> bool:
        """Whether neither has a key word that the other lacks."""
        return not self.is_other_part and self.lacking < 0.5


class SoughtWords:
    """The words about one figure, each weighted by how significant it is."""

    def __init__(self, said: Description, names: Terms, topic: Terms, terms: Glossary) -> None:
        """`names` are the terms that name a part of the business, and `topic` those of the text above."""
        self._key_terms = terms.measures - _VAGUE | names | {CHANGE}
        self._own = said.own.needed
        self._optional = said.own.optional
        self._context = dict.fromkeys(topic, 0.15) | dict.fromkeys(said.background, 0.3)
        # A verb may be all that names the measure, as in "it delivered 480".
        self._context |= dict.fromkeys(said.own.optional & _related().keys(), 0.6) | dict.fromkeys(names, 0.7)
        self._names = names
        self._context = {term: worth for term, worth in self._context.items() if term not in {CHANGE, *self._own}}
        self._known = said.own.terms | {*said.own.stems} | self._context.keys()
        # Growth, or a segment's amount, is that of sales unless it is said to be another's.
        if (key := self._own & self._key_terms) and key <= names | {CHANGE}:
            self._known |= {"revenue_"}
        self._heeded = self._known.union(*(_related().get(term, ()) for term in self._known))
        self._quick_scores: dict[Terms, float] = {}
        self._grouping = terms.grouping

    def quick_score(self, terms: Terms) -> float:
        """Return how much a line's terms have in common with these words, for choosing the pages to look at."""
        if (key := terms & self._heeded) not in self._quick_scores:
            own = sum(self._worth(term) * _relatedness(term, key) for term in self._own - {CHANGE})
            around = sum(worth * _relatedness(term, key) for term, worth in self._context.items())
            self._quick_scores[key] = own + min(1, around)
        return self._quick_scores[key]

    def match(self, near: Wording, above: Wording, far: Terms, names: Terms, *, is_prose: bool = False) -> WordMatch:
        """Return how a source's number matches: by its row or own words (`near`), and its sub-headings (`above`).

        `far` are the terms of its title or surroundings, and `names` the parts of the business that it is about.
        """
        layers = ((_NEAR, near.terms), (_ABOVE, above.terms), (_FAR * (0.7 if is_prose else 1), far))
        anywhere = near.terms.union(above.terms, far, near.stems)

        def found(term: str) -> float:
            if not _relatedness(term, anywhere):
                return 0
            best = max(worth * _relatedness(term, terms) for worth, terms in layers)
            return max(best, 0.5 * (term in near.stems))

        matches = {term: found(term) for term in self._own}
        own = sum(self._worth(term) * (0.3 if term == CHANGE else 1) * n for term, n in matches.items())
        around = sum(worth * found(term) for term, worth in self._context.items())
        around = min(around, 0.4 + max(self._context.values(), default=0))
        shared = own + around + 0.1 * len(self._optional & {*near.needed, *near.stems})
        missing, is_other_part = {term for term in matches if not matches[term]}, bool(names - self._known)
        lacking = sum(0.7 if term in self._key_terms else 0.08 for term in missing - self._names)
        # Profit "attributable" to shareholders is not the line above it, which includes minorities' part.
        lacking += 0.5 * (_ATTRIBUTABLE in self._optional - anywhere and not is_prose)
        if self._names and not any(map(found, self._names)):
            lacking += (0.7 if self._names & self._own else 0.5) + 0.5 * is_other_part
        elif missing & self._names:
            lacking += 0.2
        if is_prose:
            extra = min(0.6, self._extra(near.needed, 0.03, 0.3))
        else:
            extra = self._extra(near.needed, 0.3, 0.5)
            # A row that has none of the words is only one of the lines under a heading that has.
            extra += 0.4 * bool(extra and not any(_relatedness(term, near.terms) for term in self._known))
            extra = min(1.2, extra + self._extra(above.needed - self._grouping, 0.15, 0.25)) + 0.2 * is_other_part
        measures = {
            term for term in self._own - self._names - {CHANGE} if term in self._key_terms or term in _related()
        }
        is_named = not measures or any(matches[term] for term in self._own - {CHANGE})
        return WordMatch(shared - lacking - extra, shared, own, lacking, is_named, is_other_part)

    def _worth(self, term: str) -> float:
        return 1 if term in self._key_terms else 0.3 if term == _OTHER else 0.7

    def _extra(self, terms: Iterable[str], plain: float, key: float) -> float:
        return sum((key if t in self._key_terms else plain) * (1 - _relatedness(t, self._known)) for t in terms)


def _relatedness(term: str, terms: Terms) -> float:
    """1 if `terms` has it, and less if they have a word that is loosely used for it."""
    if term in terms:
        return 1
    related = _related().get(term)
    if not related or terms.isdisjoint(related):
        return 0
    return max(related[other] for other in terms.intersection(related))


@cache
def _related() -> dict[str, dict[str, float]]:
    related: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for measure in (term for term in glossary().measures if "_" in term):
        for word in set(re.findall(r"[a-z]{3,}", measure)) - {"and", "net", "per", "unit", "united"}:
            related[measure][stem(word)] = related[stem(word)][measure] = 0.5
    for term, words in DATA["loosely"].items():
        formal = term if "_" in term else stem(term)
        for word in (word if "_" in word else stem(word) for word in words.split()):
            related[formal][word] = related[word][formal] = 0.75
    return dict(related)
