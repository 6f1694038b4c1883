"""Choosing the quote for a grid's cell when there is no model."""

from collections.abc import Iterator, Sequence

from ...grounding.parse.figures import figures
from ...grounding.parse.periods import mentions
from ...schema.evidence import Evidence
from ...schema.grid import NUMERIC, Column
from .choice import LEAST_COVERAGE
from .questions import coverage, terms
from .quotes import Quote, quotes

PASSAGES = 5
STRETCH = 4
"""Lines that are quoted where the matching words are in no whole sentence, as in a heading or a long clause."""


def best_quote(column: Column, passages: Sequence[Evidence]) -> Quote | None:
    """Return the sentence, or else the run of lines, that best matches a column's words. None if none does."""
    name, question = _roots(column.name), _roots(column.question)

    def score(quote: Quote) -> tuple[float, float]:
        found = _roots(f"{quote.caption} {quote.text}")
        named, asked = (coverage(wanted, found) if wanted else 0 for wanted in (name, question))
        return max(named, asked), named + asked

    def may_answer(quote: Quote) -> bool:
        if column.type == "date" and not any(mention.period.end_year for mention in mentions(quote.text)):
            return False
        if column.type in NUMERIC:
            kinds = {"percent" if n.rate else "money" if n.currency else "number" for n in figures(quote.text)}
            return name <= _roots(quote.text) and bool(kinds) and column.type in (*kinds, "number")
        return score(quote)[0] >= LEAST_COVERAGE

    sentences = [quote for passage in passages for quote in quotes(passage) if may_answer(quote)]
    stretches = (quote for passage in passages if column.type not in NUMERIC for quote in _stretches(passage, name))
    return max(sentences or filter(may_answer, stretches), key=score, default=None)


def _stretches(passage: Evidence, name: frozenset[str]) -> Iterator[Quote]:
    lines = passage.text.split("\n")
    for number, line in enumerate(lines):
        if name & _roots(line):
            yield Quote(passage, "\n".join(lines[number : number + STRETCH]).strip()[:1000])


def _roots(text: str) -> frozenset[str]:
    """Stems cut short, so that "indemnity" meets "indemnification"."""
    return frozenset(term[:6] for term in terms(text))
